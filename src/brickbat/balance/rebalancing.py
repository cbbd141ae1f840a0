"""Applying the data-level remedies to one fold's training rows, and sifting the texts that they generate."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from random import Random
from typing import Any

from brickbat.balance.plan import METHODS, Balance
from brickbat.corpora.targets import Examples
from brickbat.errors import InputError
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


def check_balance(balance: Balance, resources: Resources, classes: int, exclusive: bool = True) -> None:
    """Raise InputError, before any training, for a remedy that could not work."""
    balance.alpha(classes if exclusive else 2)
    for method in balance.names:
        if METHODS[method].apply and not exclusive:
            others = ", ".join(name for name, it in METHODS.items() if not it.apply)
            raise InputError(
                f"--balance {method} adds or removes the rows of one class, and these posts can have several "
                f"labels. Choose from: {others}."
            )
        if check := METHODS[method].check:
            _function(check)(balance.settings(method), resources)


def rebalance(
    rows: Examples,
    balance: Balance,
    resources: Resources,
    *,
    seed: int,
    external: Examples | None = None,
    forbidden: Container[str] = frozenset(),
) -> tuple[Examples, dict[str, int]]:
    """The rows to train on, and counts of what each remedy did.

    A generated text is dropped if its duplicate key is in `forbidden`.
    """
    if not rows or not rows.targets.exclusive:
        return rows, {}
    steps = _steps(balance, default_ratio(rows.targets.counts()))
    result = rows
    report: dict[str, int] = {}
    while steps:
        sharers = _sharers(steps)
        method, settings = steps.pop(0)
        random = Random(f"{seed} {method}")
        assignment = Assignment(result, rows, settings, resources, external, forbidden, random, sharers)
        result = _function(METHODS[method].apply)(assignment)
        report |= {f"{method}: {phrase}": count for phrase, count in _outcome(assignment, result).items()}
    if result.texts != rows.texts:
        # New rows arrive class by class, and not every member shuffles.
        result = result.take(Random(f"{seed} order").sample(range(len(result)), len(result)))
    return result, report


def _function(name: str) -> Any:
    return resolve_name(f"{__package__}.{name}")


def _steps(balance: Balance, halved_ratio: float) -> list[tuple[str, dict[str, Any]]]:
    """The data-level methods with their settings, every target ratio filled in."""
    steps: list[tuple[str, dict[str, Any]]] = []
    for method in balance.names:
        if not METHODS[method].apply:
            continue
        settings = balance.settings(method)
        if "ratio" in settings and settings["ratio"] is None:
            # Oversampling finishes what augmentation set out to do.
            earlier = [other["ratio"] for _, other in steps] if method == "oversample" else []
            settings["ratio"] = min(earlier, default=halved_ratio)
        steps.append((method, settings))
    return steps


def _sharers(steps: list[tuple[str, dict[str, Any]]]) -> int:
    """Augmenters with one target split the gap, or else the first would leave the others no work."""
    ratio = steps[0][1].get("ratio")
    return max(1, sum(METHODS[method].augments and settings["ratio"] == ratio for method, settings in steps))


def _outcome(assignment: Assignment, result: Examples) -> dict[str, int]:
    changes = [new - old for old, new in zip(assignment.counts, result.targets.counts(), strict=True)]
    moved = {"added": sum(max(0, n) for n in changes), "removed": sum(max(0, -n) for n in changes)}
    notes = dict(sorted((+assignment.tally).items()))
    if any(changes):
        return {phrase: count for phrase, count in moved.items() if count} | notes
    return {"added": 0} | notes if notes else {"nothing to do, the classes already meet the target": 0}
