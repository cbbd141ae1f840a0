"""Timing whole commands."""

import subprocess
import sys
import time

import psutil


def run_command(*arguments, env=None, watch_memory=False):
    """A brickbat command's seconds, and the most gigabytes that all its processes hold at once."""
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "brickbat", *map(str, arguments)]
    output = None if watch_memory else subprocess.DEVNULL
    process = psutil.Popen(command, env=env, stdout=output, stderr=output)
    while watch_memory and process.poll() is None:
        try:
            peak = max(peak, sum(it.memory_info().rss for it in (process, *process.children(recursive=True))))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.25)
    if process.wait():
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - started, peak / 1e9


def best_seconds(function, repeats):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        function()
        times.append(time.perf_counter() - started)
    return min(times)
