"""Running units in parallel through joblib."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, nullcontext, suppress
from functools import lru_cache
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from joblib import Parallel, delayed, parallel_config
from joblib.externals.loky.backend import resource_tracker as loky_tracker

from brickbat.arrays import Integers
from brickbat.cache import Cache, is_whole, scratch_in
from brickbat.devices import asked_device, gpus, using_device
from brickbat.errors import BrickbatError
from brickbat.machine import cores, threads_per_unit
from brickbat.notes import Note, tell
from brickbat.progress import bar, reporting_to
from brickbat.storage import read_json, write_json
from brickbat.training.cluster import check_workers, connected
from brickbat.training.recipe import Recipe
from brickbat.training.units import Unit

#: Below this many seconds of work, starting workers costs more than it saves.
_WORTH_WORKERS = 4.0


def run_units(units: Sequence[Unit], *recipes: Recipe, quiet: bool = False) -> None:
    """Train the units that the cache lacks, where the first recipe says, and the slowest first."""
    distinct = {unit.key: unit for unit in units}
    costs = {
        key: it.spec.cost(it.lesson.examples.texts) for key, it in distinct.items() if not is_whole(it.folder)
    }
    if len(costs) < len(distinct) and not quiet:
        tell(Note(f"{len(distinct) - len(costs)} of {len(distinct)} units are in the cache."))
    if not costs:
        return
    (store := Cache("units")).trim({unit.folder for unit in units})
    total, (jobs, address) = (
        sum(costs.values()),
        (recipes[0].jobs, recipes[0].cluster) if recipes else (None, None),
    )
    if jobs is None or jobs == -1:
        jobs = cores() // threads_per_unit() if total > _WORTH_WORKERS else 1
    # Units get their texts from this folder, and say there how far they are. A cluster shares the cache.
    with scratch_in(store.folder) as folder, connected(address) if address else nullcontext() as cluster:
        packed = pack([distinct[key] for key in sorted(costs, key=lambda key: -round(costs[key]))], folder)
        lost_worker = cluster.lost_worker if cluster else (BrokenExecutor,)
        if cluster:
            check_workers(cluster, packed, folder)
        with (
            bar(f"Training {len(costs)} units", total, 10 if quiet else 0) as advance,
            following(folder, costs, advance),
        ):
            try:
                if cluster:
                    tasks = (delayed(run_packed)(unit, folder, [asked_device()]) for unit in packed)
                    Parallel(backend=cluster.backend, batch_size=1, pre_dispatch="all")(tasks)
                for own, devices, workers in () if cluster else _shifts(packed, jobs):
                    list(_start((delayed(run_packed)(unit, folder, devices) for unit in own), workers))
            except lost_worker:
                fix = "give the workers more" if cluster else "run again with a smaller --jobs"
                raise _crash(packed, folder, fix) from None


def _shifts(units: Sequence[Unit], jobs: int) -> Iterator[tuple[list[Unit], Sequence[str], int]]:
    """Units, their devices and their workers: one for each GPU, and then the cores' for what is left."""
    on_gpu = [unit for unit in units if unit.spec.implementation.takes_gpu and gpus()]
    if on_gpu:
        yield on_gpu, gpus(), len(gpus())
    if rest := [unit for unit in units if not (on_gpu and unit.spec.implementation.takes_gpu)]:
        yield rest, ["cpu"], jobs


def _start(tasks: Iterable[Any], jobs: int) -> Iterable[None]:
    # joblib replaces a worker that has grown, as one does on loading a second framework, and loses nothing.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
    workers = {"idle_worker_timeout": 10, "initializer": _serve, "initargs": (os.getpid(),)}
    with (
        parallel_config(
            "loky", n_jobs=jobs, max_nbytes=None, inner_max_num_threads=threads_per_unit(), **workers
        ),
        _holding_interrupts(jobs),
    ):
        # With a longer queue, Ctrl-C ends in a traceback from joblib.
        results: Iterable[None] = Parallel(
            batch_size=1, pre_dispatch="2 * n_jobs", return_as="generator_unordered"
        )(tasks)
    return results


@contextmanager
def _holding_interrupts(jobs: int) -> Iterator[None]:
    """Workers inherit this thread's blocked signals, so Ctrl-C cannot reach one that is still starting."""
    if jobs == 1 or os.name != "posix" or threading.current_thread() is not threading.main_thread():
        yield
        return
    for tracker in (resource_tracker, loky_tracker):
        tracker.ensure_running()  # Starting one unblocks the signal.
    held: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
    if held:
        signal.raise_signal(signal.SIGINT)


def _crash(units: Sequence[Unit], folder: Path, fix: str) -> BrickbatError:
    titles = " or ".join(
        unit.title for unit in units if (folder / unit.key).exists() and not is_whole(unit.folder)
    )
    return BrickbatError(
        f"A worker crashed or was killed in {titles or 'starting'}. The usual cause is too little memory: "
        f"{fix}. Finished units are kept."
    )


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it, even if it is killed outright."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


_TEXTS = "texts.json"


def pack(units: Sequence[Unit], folder: Path) -> list[Unit]:
    """Units with numbers in place of their texts. Each worker reads the texts once for all of them."""
    numbers: dict[str, int] = {}

    def numbered(texts: Sequence[str]) -> Integers:
        return np.array([numbers.setdefault(text, len(numbers)) for text in texts])

    packed = [unit.with_texts(numbered) for unit in units]
    write_json(folder / _TEXTS, list(numbers))
    return packed


@lru_cache(maxsize=1)
def _texts(folder: Path) -> list[str]:
    return list(read_json(folder / _TEXTS))


@lru_cache(maxsize=1)
def _claim(folder: Path, devices: tuple[str | None, ...]) -> tuple[str | None, object]:
    """A device that no other worker has, and the lock that holds it until this worker ends or moves on."""
    while len(devices) > 1:
        for number, device in enumerate(devices):
            with suppress(Timeout):
                (lock := FileLock(folder / f"gpu-{number}")).acquire(blocking=False)
                return device, lock
        time.sleep(0.2)  # The worker that this one replaces is still ending.
    return devices[0], None


def run_packed(unit: Unit, folder: Path, devices: Sequence[str | None] = (None,)) -> None:
    def report(share: float) -> None:
        with suppress(OSError):
            (folder / unit.key).write_text(str(share))

    report(0)
    texts = _texts(folder)
    with reporting_to(report), using_device(_claim(folder, tuple(devices))[0]):
        unit.with_texts(lambda numbers: [texts[number] for number in numbers]).run()
    report(1)


@contextmanager
def following(folder: Path, costs: Mapping[str, float], advance: Callable[[float], object]) -> Iterator[None]:
    """Advance a bar as the units report, since each can take minutes."""
    shares = dict.fromkeys(costs, 0.0)
    stop = threading.Event()

    def read() -> None:
        for key in costs:
            with suppress(OSError, ValueError):  # It has not begun, or is being rewritten.
                share = float((folder / key).read_text()) if shares[key] < 1 else 1
                advance((share - shares[key]) * costs[key])
                shares[key] = share

    def follow() -> None:
        while not stop.wait(1):
            read()

    follower = threading.Thread(target=follow, daemon=True)
    follower.start()
    try:
        yield
    finally:
        stop.set()
        follower.join()
        read()
