"""Cutting work into batches."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def batches(items: Iterable[Item], budget: int, size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Runs of items whose sizes add up to at most `budget`. A larger item is a batch alone."""
    batch: list[Item] = []
    used = 0
    for item in items:
        own = size(item)
        if batch and used + own > budget:
            yield batch
            batch, used = [], 0
        batch.append(item)
        used += own
    if batch:
        yield batch


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    """The items that share each key, in the order in which the keys first come."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def batches_by_length(
    items: Iterable[Item], budget: int, length: Callable[[Item], int]
) -> Iterator[list[Item]]:
    return batches(sorted(items, key=length), budget, length)
