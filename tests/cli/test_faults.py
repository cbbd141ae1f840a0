"""Real faults in a real command."""

import os
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from brickbat.folders import checksums

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")


def start(folder, *options, out="run", **popen):
    demo = ["demo", "--members", "words,fasttext", "--seeds", "2", "--voting", "equal", "--out", folder / out]
    return psutil.Popen(
        [sys.executable, "-m", "brickbat", *demo, *(options or ("--jobs", "2"))],
        env=os.environ | {"BRICKBAT_CACHE": str(folder / "cache")},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **popen,
    )


def wait_for_units(process, folder):
    while len(list(folder.glob("cache/units/[!.]*"))) < 3 and process.poll() is None:
        time.sleep(0.01)


def finish(process):
    errors = process.communicate(timeout=120)[1]
    return process.returncode, errors


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    assert finish(start(folder, "--jobs", "1"))[0] == 0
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
    wait_for_units(process, tmp_path)
    workers = process.children(recursive=True)
    fault(process)
    ended, errors = finish(process)
    assert (ended, message in errors, "Traceback" in errors) == (status, True, False), errors
    alive = psutil.wait_procs(workers, timeout=3)[1]
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
    assert not (tmp_path / "run").exists()
    ended, errors = finish(start(tmp_path, "--jobs", "1"))
    assert (ended, "of 20 units are in the cache" in errors) == (0, True)
    assert (tmp_path / "run" / "predictions.csv").read_bytes() == unbroken


def test_two_runs_share_one_cache(unbroken, tmp_path):
    runs = {out: start(tmp_path, "--jobs", "1", out=out) for out in ("first", "second")}
    for out, process in runs.items():
        assert finish(process)[0] == 0
        assert (tmp_path / out / "predictions.csv").read_bytes() == unbroken


def test_a_full_disk_stops_the_run_and_spoils_neither_the_cache_nor_earlier_results(unbroken, tmp_path):
    import resource

    def run_with_files_of_a_megabyte():
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (10**6, 10**6))
        status, errors = finish(start(tmp_path, "--jobs", "1", preexec_fn=limit))
        assert (status, "disk full" in errors, "Traceback" in errors) == (1, True, False), errors
        return errors

    assert "fasttext (seed 0, fold 1) failed" in run_with_files_of_a_megabyte()
    assert finish(start(tmp_path, "--jobs", "1"))[0] == 0
    assert (tmp_path / "run" / "predictions.csv").read_bytes() == unbroken
    whole = checksums(tmp_path / "run")
    run_with_files_of_a_megabyte()  # With every unit cached, it now fails as it saves.
    assert checksums(tmp_path / "run") == whole
