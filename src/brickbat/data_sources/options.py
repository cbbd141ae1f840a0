"""What a user may say about how to read a file."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class ReadOptions:
    """A column is given by its name, in any letter case, or by its number from 1."""

    text: str | None = None
    label: str | None = None
    id: str | None = None
    group: str | None = None
    #: A score at or above this is the label 1, a lower one 0.
    threshold: float | None = None
    encoding: str | None = None
    #: Whether a column that the file lacks is chosen automatically, in place of being refused.
    hints: bool = False

    def as_hints(self) -> "ReadOptions":
        """The options for a command's further files, which may name their columns differently."""
        return replace(self, hints=True)


AUTOMATIC = ReadOptions()
