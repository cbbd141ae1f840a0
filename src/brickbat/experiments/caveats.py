"""The notes that must stand beside a run's scores, wherever those are shown."""

from collections.abc import Iterable

#: A note is a caveat if it says this. A corpus's own note may say it too.
OPTIMISTIC = "the out-of-fold scores are optimistic"


def caveats(notes: Iterable[str]) -> list[str]:
    return [note for note in notes if OPTIMISTIC in note]
