"""Running units in parallel through joblib."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed, parallel_config

from brickbat.errors import BrickbatError, InputError
from brickbat.experiments.cluster import Cluster, check_workers, current_cluster
from brickbat.experiments.dispatch import dispatch_folder, following, has_begun, pack, run_packed
from brickbat.experiments.units import Unit, trim_cache
from brickbat.machine import cores, threads_per_unit
from brickbat.progress import bar, log

#: Below this many seconds of work, starting workers costs more than it saves.
_WORTH_WORKERS = 4.0


def run_units(units: Sequence[Unit], jobs: int | None = None, quiet: bool = False) -> None:
    """Train the units that the cache lacks, the slowest first, so that the quick ones fill the gaps."""
    cluster = current_cluster.get()
    if jobs is not None and (cluster or (jobs < 1 and jobs != -1)):
        fix = "A cluster's workers decide that: leave it out." if cluster else "Give 1 or more."
        raise InputError(f"--jobs is {jobs}. {fix}")
    distinct = {unit.key: unit for unit in units}
    trim_cache([unit.folder for unit in units])
    costs = {key: unit.cost() for key, unit in distinct.items() if not unit.is_done()}
    if len(costs) < len(distinct) and not quiet:
        log.info(f"{len(distinct) - len(costs)} of {len(distinct)} units are in the cache.")
    if not costs:
        return
    total = sum(costs.values())
    if jobs is None or jobs == -1:
        jobs = cores() // threads_per_unit() if total > _WORTH_WORKERS else 1
    with dispatch_folder() as folder:
        packed = pack([distinct[key] for key in sorted(costs, key=lambda key: -round(costs[key]))], folder)
        if cluster:
            check_workers(cluster, packed, folder)
        with (
            bar(f"Training {len(costs)} units", total, 10 if quiet else 0) as advance,
            following(folder, costs, advance),
        ):
            if cluster:
                _run_on_cluster(packed, folder, cluster)
            else:
                _run_here(packed, folder, jobs)


def _run(units: Sequence[Unit], folder: Path, ahead: str, **backend: Any) -> None:
    with parallel_config(**backend):
        Parallel(batch_size=1, pre_dispatch=ahead)(delayed(run_packed)(unit, folder) for unit in units)


def _run_here(units: Sequence[Unit], folder: Path, jobs: int) -> None:
    # joblib replaces a worker that has grown, as one does on loading a second framework, and loses nothing.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
    workers = {"idle_worker_timeout": 10, "initializer": _serve, "initargs": (os.getpid(),)}
    try:
        _run(
            units,
            folder,
            "2 * n_jobs",  # With a longer queue, Ctrl-C ends in a traceback from joblib.
            backend="loky",
            n_jobs=jobs,
            max_nbytes=None,
            inner_max_num_threads=threads_per_unit(),
            **workers,
        )
    except BrokenExecutor:
        raise _crash(units, folder, "run again with a smaller --jobs") from None


def _run_on_cluster(units: Sequence[Unit], folder: Path, cluster: Cluster) -> None:
    try:
        _run(units, folder, "all", backend=cluster.backend)
    except cluster.lost_worker:
        raise _crash(units, folder, "give the workers more") from None


def _crash(units: Sequence[Unit], folder: Path, fix: str) -> BrickbatError:
    titles = " or ".join(unit.title for unit in units if has_begun(unit, folder) and not unit.is_done())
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
