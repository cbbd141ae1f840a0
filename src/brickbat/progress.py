"""Progress bars, and how a command ends. The library is silent until `show_progress` is called."""

import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from brickbat.errors import BrickbatError, InputError
from brickbat.notes import log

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


def exit_status(program: str, command: Callable[[], object]) -> int:
    """Run a command with its notes and bars. What a user can act on gets one line, and no traceback."""
    show_progress()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So that drafts are cleared.
    try:
        command()
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Spare Python's last flush the same error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (BrickbatError, OSError, MemoryError) as error:
        print(f"{program}: {str(error) or 'out of memory'}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print(f"\n{program}: interrupted. The same command resumes from the finished work.", file=sys.stderr)
        return 130
    return 0
