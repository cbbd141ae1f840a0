"""What brickbat chose, left out or doubts, in sentences for the user."""

import logging
from collections.abc import Iterable

log = logging.getLogger("brickbat")


class Note(str):
    """One sentence. Its class says where it must be repeated."""


class MethodNote(Note):
    """It belongs in a paper's account of the method."""


class Caveat(MethodNote):
    """It limits what the scores mean, so it stands beside them wherever they are shown."""


def tell(*notes: Note) -> None:
    for note in dict.fromkeys(notes):
        log.log(logging.WARNING if isinstance(note, Caveat) else logging.INFO, "%s", note)


def caveats(notes: Iterable[Note]) -> list[Note]:
    return [note for note in notes if isinstance(note, Caveat)]


def count_rows(count: int) -> str:
    return f"{count:,} row" + "s" * (count != 1)
