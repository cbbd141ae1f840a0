"""Progress bars and notes. The library is silent until `show_progress` is called."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

log = logging.getLogger("brickbat")
_inside_a_bar = ContextVar("inside_a_bar", default=False)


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
def bar(title: str, total: float | None, delay: float = 1) -> Iterator[Callable[[float], object]]:
    """Yield a function that advances a bar with the time remaining. It shows after `delay` seconds."""
    from tqdm import tqdm

    terminal = sys.stderr.isatty()
    with tqdm(
        desc=title,
        total=total,
        disable=_inside_a_bar.get() or not log.isEnabledFor(logging.INFO),
        delay=delay,
        mininterval=0.2 if terminal else 30,
        maxinterval=60,
        miniters=0,
        smoothing=0,
        bar_format="{desc}: {percentage:3.0f}%|{bar:30}| {elapsed}, {remaining} left"
        if total
        else "{desc}: {n:,.0f} in {elapsed}",
    ) as meter:
        before = _inside_a_bar.get()
        _inside_a_bar.set(True)
        try:
            yield meter.update
        finally:
            _inside_a_bar.set(before)
