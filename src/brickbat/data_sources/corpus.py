"""Labelled texts, as every later stage sees them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Corpus:
    """Parallel ids, texts and labels. In a test set without gold labels, `labels` is empty."""

    name: str
    ids: tuple[str, ...]
    texts: tuple[str, ...]
    labels: tuple[str, ...]
    #: Rows of one group share a fold. Empty where there are no groups; "" is a row in no group.
    groups: tuple[str, ...] = ()
    #: What each label means in the catalogue's terms, most specific first. Empty for a user's file.
    meanings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    #: What the reader chose or left out, in sentences for the user.
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.texts)

    def counts(self) -> dict[str, int]:
        """Rows per label, in the labels' sorted order."""
        return dict(sorted(Counter(self.labels).items()))

    def take(self, rows: Iterable[int]) -> "Corpus":
        """The given rows, in the given order."""
        wanted = list(rows)

        def pick(column: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(column[row] for row in wanted) if column else ()

        return replace(
            self,
            ids=pick(self.ids),
            texts=pick(self.texts),
            labels=pick(self.labels),
            groups=pick(self.groups),
        )
