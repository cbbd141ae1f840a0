"""Running units in parallel through joblib."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from joblib import Parallel, delayed, parallel_config

from brickbat.errors import BrickbatError, InputError
from brickbat.experiments.units import Unit, trim_cache
from brickbat.machine import cores, threads_per_unit
from brickbat.progress import bar, log, reporting_to

#: Below this many seconds of work, starting workers costs more than it saves.
_WORTH_WORKERS = 4.0


def run_units(units: Sequence[Unit], jobs: int | None = None, quiet: bool = False) -> None:
    """Train the units that the cache lacks, the slowest first, so that the quick ones fill the gaps."""
    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError(f"--jobs is {jobs}. Give 1 or more, or -1 for as many as suit the machine.")
    distinct = {unit.folder.name: unit for unit in units}
    trim_cache([unit.folder for unit in units])
    costs = {key: unit.cost() for key, unit in distinct.items() if not unit.is_done()}
    if len(costs) < len(distinct) and not quiet:
        log.info(f"{len(distinct) - len(costs)} of {len(distinct)} units are in the cache.")
    if not costs:
        return
    if jobs is None or jobs == -1:
        jobs = cores() // threads_per_unit() if sum(costs.values()) > _WORTH_WORKERS else 1
    order = sorted(costs, key=lambda key: -round(costs[key]))
    workers = parallel_config(
        "loky",
        inner_max_num_threads=threads_per_unit(),
        idle_worker_timeout=10,
        initializer=_serve,
        initargs=(os.getpid(),),
    )
    with (
        workers,
        bar(f"Training {len(costs)} units", sum(costs.values()), delay=10 if quiet else 0) as advance,
        _gauges(costs, advance) as gauges,
    ):
        try:
            Parallel(jobs, batch_size=1, max_nbytes=None)(
                delayed(_run)(distinct[key], gauges / key) for key in order
            )
        except BrokenExecutor:
            begun = [key for key in order if (gauges / key).exists() and not distinct[key].is_done()]
            titles = " or ".join(distinct[key].title for key in begun) or "starting"
            raise BrickbatError(
                f"A worker crashed or was killed in {titles}. The usual cause is too little memory: "
                "run again with a smaller --jobs. Finished units are kept."
            ) from None


def _run(unit: Unit, gauge: Path) -> None:
    def report(share: float) -> None:
        with suppress(OSError):
            gauge.write_text(str(share))

    report(0)
    with reporting_to(report):
        unit.run()
    report(1)


@contextmanager
def _gauges(costs: Mapping[str, float], advance: Callable[[float], object]) -> Iterator[Path]:
    """A folder in which workers note how far each unit is. The bar follows it, as a unit takes minutes."""
    shares = dict.fromkeys(costs, 0.0)
    stop = threading.Event()

    def read(folder: Path) -> None:
        for gauge in folder.iterdir():
            with suppress(OSError, ValueError):  # It is being rewritten.
                share = float(gauge.read_text())
                advance((share - shares[gauge.name]) * costs[gauge.name])
                shares[gauge.name] = share

    def follow(folder: Path) -> None:
        while not stop.wait(1):
            read(folder)

    with TemporaryDirectory(prefix="brickbat-", ignore_cleanup_errors=True) as scratch:
        follower = threading.Thread(target=follow, args=(Path(scratch),), daemon=True)
        follower.start()
        try:
            yield Path(scratch)
        finally:
            stop.set()
            follower.join()
            read(Path(scratch))


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it, even if it is killed outright."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
