"""What one remedy is handed for one fold, and the sieve for the texts that it generates."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from brickbat.corpora.targets import Examples
from brickbat.text.keys import duplicate_keys


@dataclass(frozen=True)
class Resources:
    """The options beside `--balance` that remedies read. No pivots means the translator's own."""

    translator: str = field(default="apertium", repr=False)  # A user may have typed a key into its URL.
    pivots: tuple[str, ...] = ()
    language: str = "en"
    vectors: Path | None = None


def default_ratio(counts: Sequence[int]) -> float:
    """Half the imbalance ratio, the paper's rule of thumb, and at least 1."""
    return max(1.0, max(counts) / min(filter(None, counts)) / 2)


def grown(counts: Sequence[int], ratio: float) -> list[int]:
    floor = round(max(counts) / ratio)
    return [count and max(count, floor) for count in counts]


def shrunk(counts: Sequence[int], ratio: float) -> list[int]:
    ceiling = min(filter(None, counts)) * ratio
    return [round(min(count, ceiling)) for count in counts]


def levelled(counts: Sequence[int], size: float) -> list[int]:
    """Equal classes that add up to `size` times the rows."""
    each = max(1, round(size * sum(counts) / sum(count > 0 for count in counts)))
    return [count and each for count in counts]


@dataclass(frozen=True)
class Assignment:
    rows: Examples
    """The rows as earlier remedies left them."""
    originals: Examples
    """The fold's own rows. Only these are paraphrased."""
    settings: Mapping[str, Any]
    resources: Resources
    external: Examples | None
    forbidden: Container[str]
    random: Random
    sharers: int
    """How many remedies, from this one on, augment up to the same ratio."""
    tally: Counter[str] = field(default_factory=Counter)
    """Counts for the run's report, beside the rows added and removed."""

    @property
    def counts(self) -> list[int]:
        return self.rows.targets.counts()

    def wanted(self) -> dict[int, int]:
        """How many rows this remedy should add to each class that is short."""
        pairs = zip(self.counts, grown(self.counts, self.settings["ratio"]), strict=True)
        return {
            label: -((count - target) // self.sharers)
            for label, (count, target) in enumerate(pairs)
            if target > count
        }


class Sieve:
    """Collects new texts until each class has enough, and counts what it drops."""

    def __init__(self, assignment: Assignment) -> None:
        self.missing = assignment.wanted()
        self._assignment = assignment
        self._known = set(duplicate_keys(assignment.rows.texts)) if self.missing else set()
        self._kept: dict[int, list[str]] = {label: [] for label in self.missing}

    def drop(self, reason: str) -> None:
        self._assignment.tally[f"dropped, {reason}"] += 1

    def offer(self, text: str, original: str, label: int) -> None:
        key, original_key = duplicate_keys([text, original])
        if key == original_key:
            self.drop("unchanged")
        elif key in self._assignment.forbidden:
            self.drop("matches a held-out or test row")
        elif key in self._known:
            self.drop("repeats another row")
        else:
            self._known.add(key)
            self._kept[label].append(text)
            self.missing[label] -= 1

    def finish(self) -> Examples:
        self._assignment.tally["short of the target"] = sum(self.missing.values())
        rows = self._assignment.rows
        for label, texts in self._kept.items():
            rows = rows.plus(texts, label)
        return rows
