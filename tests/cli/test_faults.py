"""Real signals to a real command."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")


def start(folder):
    command = [
        sys.executable,
        "-m",
        "brickbat",
        "demo",
        "--members",
        "linear,fasttext",
        "--seeds",
        "3",
        "--jobs",
        "2",
    ]
    environment = os.environ | {"BRICKBAT_CACHE": str(folder / "cache")}
    return psutil.Popen(
        [*command, "--out", folder / "run"],
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def finish(process):
    errors = process.communicate(timeout=120)[1]
    return process.returncode, errors


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    assert finish(start(folder))[0] == 0
    return (folder / "run" / "predictions.csv").read_bytes()


def kill_a_worker(process):
    next(child for child in process.children() if "LokyProcess" in " ".join(child.cmdline())).kill()


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        (psutil.Process.kill, -signal.SIGKILL, ""),
        (lambda process: os.killpg(process.pid, signal.SIGINT), 130, "resumes"),
        (kill_a_worker, 1, "too little memory"),
    ],
    ids=["kill -9", "Ctrl-C", "a worker dies"],
)
def test_a_broken_run_leaves_nothing_behind_and_resumes(fault, status, message, unbroken, tmp_path):
    process = start(tmp_path)
    while len(list(tmp_path.glob("cache/units/[!.]*"))) < 3 and process.poll() is None:
        time.sleep(0.01)
    workers = process.children(recursive=True)
    fault(process)
    ended, errors = finish(process)
    assert (ended, message in errors, "Traceback" in errors) == (status, True, False), errors
    alive = psutil.wait_procs(workers, timeout=3)[1]
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
    assert not (tmp_path / "run").exists()
    ended, errors = finish(start(tmp_path))
    assert (ended, "of 30 units are in the cache" in errors) == (0, True)
    assert (tmp_path / "run" / "predictions.csv").read_bytes() == unbroken
