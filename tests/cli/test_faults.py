"""Real faults in a real command."""

import logging
import os
import re
import secrets
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import partial
from tempfile import TemporaryDirectory

import psutil
import pytest

from brickbat.errors import InputError
from brickbat.machine import cores, threads_per_unit
from brickbat.runs import demo_corpus
from brickbat.storage import checksums
from brickbat.training.cluster import Cluster, check_workers
from brickbat.training.cross_validation import lay_out
from brickbat.training.recipe import make_recipe
from brickbat.training.task import load_task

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
    deadline = time.monotonic() + 240
    while len(list(folder.glob("cache/units/[!.]*"))) < 3 and process.poll() is None:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def finish(process):
    errors = process.communicate(timeout=240)[1]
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
    # A shell's background jobs inherit an ignored SIGINT.
    process = start(tmp_path, preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL))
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


def test_ctrl_c_while_the_workers_start(tmp_path):
    process = start(tmp_path, preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL))
    while process.poll() is None and not any(
        "LokyProcess" in " ".join(it.cmdline()) for it in process.children()
    ):
        time.sleep(0.005)
    time.sleep(0.1)
    os.killpg(process.pid, signal.SIGINT)
    ended, errors = finish(process)
    assert (ended, "Traceback" in errors) == (130, False), errors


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


@contextmanager
def dask_cluster(folder, threads=1):
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}
    workers = min(2, cores() // threads_per_unit())
    with distributed.LocalCluster(n_workers=workers, threads_per_worker=threads, **loopback) as cluster:
        with distributed.Client(cluster) as client:
            pids = list(client.run(os.getpid).values())
        yield cluster.scheduler_address, lambda: psutil.Process(pids[0]).kill()


@contextmanager
def ray_cluster(folder):
    pytest.importorskip("ray")
    # Without this file, Ray asks the cloud providers' metadata services where it is running.
    (folder / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    with socket.create_server(("127.0.0.1", 0)) as proxy, TemporaryDirectory() as scratch:
        trap = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        private = {"HOME": str(folder), "http_proxy": trap, "https_proxy": trap, "no_proxy": "127.0.0.1"}
        # Not `ray start`, which reports to Ray's servers even with usage statistics off.
        program = (
            f"import ray; ray.init(num_cpus={2 * threads_per_unit()}, num_gpus=0, include_dashboard=False, "
            f"object_store_memory=10**8, _temp_dir={scratch!r}, log_to_driver=False);"
            "print(ray.get_runtime_context().gcs_address, flush=True); input()"
        )
        environment = os.environ | private | {"RAY_USAGE_STATS_ENABLED": "0"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        head = psutil.Popen([sys.executable, "-c", program], env=environment, **pipes)

        def kill_one():
            workers = [it for it in head.children(recursive=True) if it.status() != psutil.STATUS_ZOMBIE]
            next(it for it in workers if re.match("ray::(IDLE|.*lambda)", " ".join(it.cmdline()))).kill()

        try:
            yield f"ray:{head.stdout.readline().strip()}", kill_one
        finally:
            for process in (*head.children(recursive=True), head):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            head.communicate()
        assert not select.select([proxy], [], [], 0)[0], "Ray tried to reach the network"


@pytest.mark.parametrize("cluster", [dask_cluster, ray_cluster])
def test_a_cluster_that_loses_a_worker_gives_a_local_run_s_results(cluster, unbroken, tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # It keeps Ray on loopback.
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    with cluster(tmp_path) as (address, kill_one):
        process = start(tmp_path, "--cluster", address)
        wait_for_units(process, tmp_path)
        if process.poll() is None:
            kill_one()
        status, errors = finish(process)
    assert (status, "Traceback" in errors) == (0, False), errors
    assert (tmp_path / "run" / "predictions.csv").read_bytes() == unbroken


def test_clusters_that_cannot_work_are_refused(cli, tmp_path, empty_cache, monkeypatch):
    def refusal(address):
        done = cli("demo", "--members", "words", "--cluster", address, "--out", tmp_path / "run")
        assert done.status == 2
        return done.err

    with dask_cluster(tmp_path, threads=2) as (address, _):
        assert "--nthreads 1" in refusal(address)
    assert "cannot connect" in refusal("ray:nowhere")
    units = lay_out(load_task(demo_corpus()), make_recipe(members="words")).units()
    here = Cluster(None, lambda function: [function()], ())
    with pytest.raises(InputError, match="BRICKBAT_CACHE"):
        check_workers(here, units, tmp_path / "not shared")
    outdated = Cluster(None, lambda function: [("node", True, {"words": "scikit-learn 0.1"})], ())
    with pytest.raises(InputError, match=r"node has scikit-learn 0\.1"):
        check_workers(outdated, units, tmp_path)


def test_damaged_cache_entries_are_rebuilt(cli, empty_cache, posts, save_csv, tmp_path):
    data, test = save_csv(tmp_path / "posts.csv", posts()), save_csv(tmp_path / "test.csv", posts(20, seed=1))
    command = ("train", data, "--test", test, "--members", "words", "--out")
    assert cli(*command, tmp_path / "first").status == 0
    for number, entry in enumerate(sorted((empty_cache / "units").iterdir())):
        files = sorted(entry.iterdir())
        files[number].write_bytes(files[number].read_bytes()[:20])
    (tested,) = (empty_cache / "predictions").iterdir()
    content = tested.read_bytes()
    tested.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
    assert cli(*command, tmp_path / "second").status == 0
    for name in ("oof.csv", "predictions.csv"):
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "second" / name).read_bytes()


def test_a_loss_that_is_not_a_number_stops_the_run_with_the_unit_and_the_cause(cli, tmp_path):
    settings = ("--set", "cnn.learning_rate=1e30", "--jobs", 1)
    done = cli("demo", "--members", "words,cnn", *settings, "--out", tmp_path / "run")
    assert done.status == 1
    assert "cnn (seed 0, fold 1) failed: the loss became nan" in done.err
    assert not (tmp_path / "run").exists()
