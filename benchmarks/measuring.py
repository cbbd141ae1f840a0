"""Timing whole commands."""

import platform
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil


def run_command(*arguments, env=None, show=False):
    """A brickbat command's seconds, and the most gigabytes that all its processes hold at once."""
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "brickbat", *map(str, arguments)]
    output = None if show else subprocess.DEVNULL
    process = psutil.Popen(command, env=env, stdout=output, stderr=output)
    with ThreadPoolExecutor(1) as thread:
        ended = thread.submit(lambda: (process.wait(), time.perf_counter()))
        while not wait([ended], timeout=0.25).done:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(it.memory_info().rss for it in (process, *process.children(True))))
    status, finished = ended.result()
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return finished - started, peak / 1e9


def best_seconds(function, repeats):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        function()
        times.append(time.perf_counter() - started)
    return min(times)


def processor():
    """Its name, and the instructions that decide how fast int8 and bf16 are."""
    lines = Path("/proc/cpuinfo").read_text().splitlines() if sys.platform == "linux" else []
    found = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    flags = {"avx2", "avx512_vnni", "avx_vnni", "avx512_bf16", "amx_int8"} & set(
        found.get("flags", "").split()
    )
    name = (
        f"{found['model name']}, family {found['cpu family']}"
        if "model name" in found
        else platform.processor()
    )
    return f"{name}, {psutil.cpu_count()} cores, {' '.join(sorted(flags))}"
