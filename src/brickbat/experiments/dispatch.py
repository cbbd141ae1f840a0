"""The folder through which units get their texts from the run, and tell it how far they are."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from brickbat.arrays import Integers
from brickbat.experiments.units import Unit
from brickbat.progress import reporting_to
from brickbat.storage import cache_folder, read_json, write_json

_TEXTS = "texts.json"


@contextmanager
def dispatch_folder() -> Iterator[Path]:
    """It lies in the cache, which a cluster shares, and which clears it away after a killed run."""
    with TemporaryDirectory(".partial", ".run-", cache_folder("units"), ignore_cleanup_errors=True) as folder:
        yield Path(folder)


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


def run_packed(unit: Unit, folder: Path) -> None:
    def report(share: float) -> None:
        with suppress(OSError):
            (folder / unit.key).write_text(str(share))

    report(0)
    texts = _texts(folder)
    with reporting_to(report):
        unit.with_texts(lambda numbers: [texts[number] for number in numbers]).run()
    report(1)


def has_begun(unit: Unit, folder: Path) -> bool:
    return (folder / unit.key).exists()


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
