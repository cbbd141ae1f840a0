"""Running units in parallel through joblib."""

import os
import signal
import threading
import time
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor

from joblib import Parallel, delayed, parallel_config

from brickbat.errors import BrickbatError, InputError
from brickbat.experiments.units import Unit, trim_cache
from brickbat.machine import cores, threads_per_unit
from brickbat.progress import bar, log

#: Below this many seconds of work, starting workers costs more than it saves.
_WORTH_WORKERS = 4.0


def run_units(units: Sequence[Unit], jobs: int | None = None, quiet: bool = False) -> None:
    """Train the units that the cache lacks, the slowest first, so that the quick ones fill the gaps."""
    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError(f"--jobs is {jobs}. Give 1 or more, or -1 for as many as the machine suits.")
    distinct = {unit.folder: unit for unit in units}
    trim_cache(distinct)
    costs = {folder: unit.cost() for folder, unit in distinct.items() if not unit.is_done()}
    if len(costs) < len(distinct) and not quiet:
        log.info(f"{len(distinct) - len(costs)} of {len(distinct)} units are in the cache.")
    if not costs:
        return
    total = sum(costs.values())
    if jobs is None or jobs == -1:
        jobs = cores() // threads_per_unit() if total > _WORTH_WORKERS else 1
    waiting = {folder: distinct[folder] for folder in sorted(costs, key=lambda folder: -round(costs[folder]))}
    work = [delayed(unit.run)() for unit in waiting.values()]
    workers = parallel_config(
        "loky",
        inner_max_num_threads=threads_per_unit(),
        idle_worker_timeout=10,
        initializer=_serve,
        initargs=(os.getpid(),),
    )
    try:
        with workers, bar(f"Training {len(work)} units", total, delay=10 if quiet else 0) as advance:
            for folder in Parallel(jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None)(
                work
            ):
                del waiting[folder]
                advance(costs[folder])
    except BrokenExecutor:
        running = " or ".join(unit.title for unit in list(waiting.values())[:jobs])
        raise BrickbatError(
            f"A worker was killed or crashed while training {running}. The usual cause is too little memory: "
            "run again with a smaller --jobs. Finished units are kept."
        ) from None


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it, even if it is killed outright."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
