"""What one remedy is handed for one fold."""

from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any

from brickbat.balance.rows import Resources, Rows
from brickbat.balance.targets import grown


@dataclass(frozen=True)
class Task:
    rows: Rows
    """The rows as earlier remedies left them."""
    originals: Rows
    """The fold's own rows. Only these are paraphrased."""
    classes: int
    settings: Mapping[str, Any]
    resources: Resources
    external: Rows | None
    forbidden: Container[str]
    random: Random
    sharers: int
    """How many remedies, from this one on, augment up to the same ratio."""
    tally: Counter[str] = field(default_factory=Counter)
    """Counts for the run's report, beside the rows added and removed."""

    @property
    def counts(self) -> list[int]:
        return self.rows.counts(self.classes)

    def wanted(self) -> dict[int, int]:
        """How many rows this remedy should add to each class that is short."""
        pairs = zip(self.counts, grown(self.counts, self.settings["ratio"]), strict=True)
        return {
            label: -((count - target) // self.sharers)
            for label, (count, target) in enumerate(pairs)
            if target > count
        }
