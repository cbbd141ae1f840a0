"""What the remedies work on, and what they may use."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Rows:
    """Raw texts and their class numbers."""

    texts: tuple[str, ...]
    labels: tuple[int, ...]

    def __post_init__(self) -> None:
        if len(self.texts) != len(self.labels):
            raise ValueError(f"{len(self.texts)} texts, but {len(self.labels)} labels.")

    def __len__(self) -> int:
        return len(self.texts)

    def counts(self, classes: int) -> list[int]:
        found = Counter(self.labels)
        return [found[label] for label in range(classes)]

    def of_class(self, label: int) -> list[str]:
        return [text for text, own in zip(self.texts, self.labels, strict=True) if own == label]

    def plus(self, texts: Sequence[str], label: int) -> "Rows":
        return Rows((*self.texts, *texts), self.labels + (label,) * len(texts))

    def take(self, numbers: Iterable[int]) -> "Rows":
        chosen = list(numbers)
        return Rows(tuple(self.texts[n] for n in chosen), tuple(self.labels[n] for n in chosen))


@dataclass(frozen=True)
class Resources:
    """The options beside `--balance` that remedies read. No pivots means the translator's own."""

    translator: str = field(default="apertium", repr=False)  # A user may have typed a key into its URL.
    pivots: tuple[str, ...] = ()
    language: str = "en"
    vectors: Path | None = None
