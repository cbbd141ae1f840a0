"""Applying the data-level remedies to one fold's training rows."""

from collections.abc import Container
from pkgutil import resolve_name
from random import Random
from typing import Any

from brickbat.balance.assignment import Assignment, Resources, default_ratio
from brickbat.balance.methods import METHODS
from brickbat.balance.plan import Balance
from brickbat.corpora.targets import Examples


def check_balance(balance: Balance, resources: Resources, classes: int) -> None:
    """Raise InputError, before any training, for a remedy that could not work."""
    balance.alpha(classes)
    for method in balance.names:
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
    if not rows:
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
