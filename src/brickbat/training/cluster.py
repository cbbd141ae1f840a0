"""Running units on a Dask or Ray cluster, as a joblib backend."""

import json
import os
import socket
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from joblib import ParallelBackendBase

from brickbat.errors import InputError, require_extra
from brickbat.machine import allowed_processors, cores, threads_per_unit
from brickbat.members.spec import MemberSpec
from brickbat.notes import Note, tell
from brickbat.training.units import Unit, installation

_CONNECT_SECONDS = 15
_RAY = "ray:"


class Backend(ParallelBackendBase):  # type: ignore[misc]
    """Hands every task to the cluster's own scheduler, which sends a lost worker's task elsewhere.

    The stock backends do not serve: joblib skips Dask's while it has one worker, and Ray's deals tasks
    out in turn to actors that it does not replace.
    """

    supports_retrieve_callback = True

    def __init__(self, start: Callable[[Any], Any]) -> None:
        super().__init__(nesting_level=0)
        self._start = start

    def effective_n_jobs(self, n_jobs: int) -> int:
        return 2  # At 1, joblib would run the tasks here.

    def submit(self, func: Any, callback: Any = None) -> Any:
        future = self._start(func)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        return future.result()


@dataclass(frozen=True)
class Cluster:
    backend: Backend
    #: Calls a function once on every worker or node, and gives each one's result.
    everywhere: Callable[[Callable[[], Any]], list[Any]]
    #: The errors with which the scheduler gives up on a task whose workers keep dying.
    lost_worker: tuple[type[Exception], ...]


def connected(address: str) -> AbstractContextManager[Cluster]:
    extra, connect = ("ray", _ray) if address.startswith(_RAY) else ("dask", _dask)
    require_extra(extra, f"--cluster {address}")
    return connect(address)


def _unreachable(address: str, error: Exception) -> InputError:
    cause = str(error).strip().split("\n")[0]
    return InputError(
        f"--cluster {address}: cannot connect ({cause}). Check the address, and that it is running."
    )


@contextmanager
def _dask(address: str) -> Iterator[Cluster]:
    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise _unreachable(address, error) from None
    with client:
        if not client.nthreads():
            tell(Note("Waiting for the cluster's first worker."))
            client.wait_for_workers(1)
        # The frameworks' seeds belong to the process, so two units in one would not repeat.
        if max(client.nthreads().values()) > 1:
            raise InputError(
                f"--cluster {address}: a worker has several threads. Start each with --nthreads 1."
            )
        hosts = Counter(client.run(_host, threads_per_unit()).values())
        for (name, room), workers in hosts.items():
            if workers > room:
                raise InputError(
                    f"--cluster {address}: {workers} workers share {name}, which has room for {room}. "
                    "Start fewer, or give each its own cores or GPU."
                )
        backend = Backend(partial(client.submit, pure=False))
        yield Cluster(backend, lambda function: list(client.run(function).values()), (KilledWorker,))


def _host(threads: int) -> tuple[str, int]:
    """The hardware that this worker trains on, and how many units fit on it at once."""
    host = socket.gethostname()
    if gpus := os.environ.get("CUDA_VISIBLE_DEVICES"):
        return f"GPU {gpus.split(',')[0]} of {host}", 1
    return f"the cores from {allowed_processors()[0]} of {host}", max(1, cores() // threads)


@contextmanager
def _ray(address: str) -> Iterator[Cluster]:
    import ray
    from ray.exceptions import NodeDiedError, OutOfMemoryError, WorkerCrashedError
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    host, _, port = address.removeprefix(_RAY).lstrip("/").rpartition(":")
    try:
        # Ray itself retries for minutes.
        socket.create_connection((host, int(port)), _CONNECT_SECONDS).close()
        ray.init(f"{host}:{port}", logging_level="error", log_to_driver=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise _unreachable(address, error) from None

    def everywhere(function: Callable[[], Any]) -> list[Any]:
        task = ray.remote(num_cpus=0)(lambda: function())
        nodes = (
            NodeAffinitySchedulingStrategy(it["NodeID"], soft=False) for it in ray.nodes() if it["Alive"]
        )
        return list(ray.get([task.options(scheduling_strategy=node).remote() for node in nodes]))

    try:
        threads, has_gpus = threads_per_unit(), "GPU" in ray.cluster_resources()
        if all(node["Resources"].get("CPU", 0) < threads for node in ray.nodes()):
            raise InputError(f"--cluster {address}: no node has the {threads} CPUs that a unit takes.")
        task = ray.remote(num_cpus=threads, num_gpus=int(has_gpus))(lambda batch: batch())
        lost = (WorkerCrashedError, OutOfMemoryError, NodeDiedError)
        yield Cluster(Backend(lambda batch: task.remote(batch).future()), everywhere, lost)
    finally:
        ray.shutdown()


def check_workers(cluster: Cluster, units: Sequence[Unit], shared: Path) -> None:
    """Refuse workers that cannot write to `shared`, or whose models or libraries are not this machine's."""
    members = {unit.spec.name: unit.spec for unit in units}
    ours = _installations(members)
    try:
        found = cluster.everywhere(partial(_inspect, members, shared))
    except ImportError as error:
        raise InputError(f"--cluster: {error} on a worker. Install brickbat on every worker.") from None
    for host, can_write, theirs in found:
        if not can_write:
            raise InputError(
                f"--cluster: {host} cannot write to {shared.parent}. Set BRICKBAT_CACHE to a folder on "
                "storage that every worker has at the same path."
            )
        for name, own in ours.items():
            if theirs[name] != own:
                raise InputError(
                    f"--cluster: for {name}, {host} has {theirs[name]}, but this machine has {own}. "
                    "Give every worker the same libraries, and the same model and vector files."
                )


def _inspect(members: Mapping[str, MemberSpec], shared: Path) -> tuple[str, bool, dict[str, str]]:
    return socket.gethostname(), os.access(shared, os.W_OK), _installations(members)


def _installations(members: Mapping[str, MemberSpec]) -> dict[str, str]:
    found = {}
    for name, spec in members.items():
        try:
            found[name] = json.dumps(installation(spec))
        except InputError as error:
            found[name] = f"an error ({error})"
    return found
