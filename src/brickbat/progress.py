"""Progress bars and notes. The library is silent until `show_progress` is called."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

log = logging.getLogger("brickbat")
_listener: ContextVar[Callable[[float], object] | None] = ContextVar("listener", default=None)


class _AboveTheBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(record.getMessage(), file=sys.stderr)


def show_progress() -> None:
    """Print notes and progress bars to standard error from now on."""
    log.handlers = [_AboveTheBar()]
    log.setLevel(logging.INFO)
    log.propagate = False


@contextmanager
def reporting_to(listener: Callable[[float], object]) -> Iterator[None]:
    """Inside this block no bar is drawn. `listener` gets the share of the work that is done instead."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def bar(title: str, total: float | None, delay: float = 1) -> Iterator[Callable[[float], object]]:
    """Yield a function that advances a bar with the time remaining. It shows after `delay` seconds."""
    if listener := _listener.get():
        done = 0.0

        def report(amount: float) -> None:
            nonlocal done
            done += amount
            listener(done / total if total else 0)

        yield report
        return

    from tqdm import tqdm

    known, unknown = (
        "{desc}: {percentage:3.0f}%|{bar:30}| {elapsed}, {remaining} left",
        "{desc}: {n:,.0f} in {elapsed}",
    )
    with tqdm(
        desc=title,
        total=total,
        disable=not log.isEnabledFor(logging.INFO),
        delay=delay,
        mininterval=0.2 if sys.stderr.isatty() else 30,
        maxinterval=60,
        miniters=0,
        smoothing=0,
        bar_format=known if total else unknown,
    ) as meter:
        # Rounding must not carry the count past its total, at which tqdm warns.
        yield lambda amount: meter.update(min(amount, total * (1 - 1e-9) - meter.n) if total else amount)
