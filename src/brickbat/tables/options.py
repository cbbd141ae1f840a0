"""What a user may say about how to read a file."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

#: The options that name a column.
COLUMN_OPTIONS = ("text", "label", "id", "group", "split", "annotator", "by")


@dataclass(frozen=True)
class ReadOptions:
    """For a command's first file. A column is given by its name, in any case, or by its number from 1."""

    text: str | None = None
    #: Several, in a list or joined by commas, are 0/1 columns that each stand alone.
    label: str | Sequence[str] | None = None
    id: str | None = None
    group: str | None = None
    #: A score at or above this is the label 1, a lower one 0.
    threshold: float | None = None
    encoding: str | None = None
    #: The column that says train, dev or test, or "none".
    split: str | None = None
    #: Keeps the rows that have one of these values in each of these columns.
    where: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    #: New names for labels. An empty one drops the rows.
    label_map: Mapping[str, str] = field(default_factory=dict)
    #: A workbook's sheet, or a JSON document's list.
    sheet: str | None = None
    header: bool | None = None
    #: The column that says who voted, in a file with a row for each vote.
    annotator: str | None = None
    #: The column for each of whose values there are scores.
    by: str | None = None
    #: Options for single files of the command, by their paths.
    files: "Mapping[str | Path, ReadOptions]" = field(default_factory=dict)
    #: The options that were given for another file, and so hold only where they fit this one.
    borrowed: frozenset[str] = frozenset()
    #: The file, where advice has to name it.
    scope: str = ""

    def of_first(self, source: str | Path) -> "ReadOptions":
        return self._with_own(source, replace(self, scope=str(source) if self.files else self.scope))

    def of_further(self, source: str | Path) -> "ReadOptions":
        """A further file borrows what the first one's content means, and nothing of how it was saved."""
        lent = {name: getattr(self, name) for name in (*COLUMN_OPTIONS, "threshold", "where", "label_map")}
        return self._with_own(source, ReadOptions(**lent, borrowed=frozenset(lent), scope=str(source)))

    def _with_own(self, source: str | Path, start: "ReadOptions") -> "ReadOptions":
        own = next((it for name, it in self.files.items() if same_path(name, source)), AUTOMATIC)
        given = {
            it.name: value
            for it in fields(own)
            if (value := getattr(own, it.name)) != getattr(AUTOMATIC, it.name)
        }
        return replace(start, **given, borrowed=start.borrowed - given.keys())

    def columns(self) -> list[str]:
        named = (getattr(self, role) for role in COLUMN_OPTIONS if role != "label")
        return [*map(str, filter(None, named)), *self.label_names()]

    def label_names(self) -> list[str]:
        """Each of `label` whole and in its parts, since a column's own name may hold a comma."""
        given = [self.label] if isinstance(self.label, str | int) else self.label or ()
        return [name.strip() for it in map(str, given) for name in (it, *it.split(",")) if name.strip()]

    def typed(self, option: str, value: object) -> str:
        """What to add to the command so that this file gets the option."""
        pairs = [*([("for", self.scope)] if self.scope else []), (option, str(value))]
        return " ".join(f"--{name}{'=' if it[:1] == '-' else ' '}{shlex.quote(it)}" for name, it in pairs)


AUTOMATIC = ReadOptions()


def same_path(first: str | Path, second: str | Path) -> bool:
    return Path(first).expanduser().resolve() == Path(second).expanduser().resolve()
