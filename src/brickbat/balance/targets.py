"""How many rows each class should have (Zhang et al., section 3.1.1). Classes without rows stay out."""

from collections.abc import Sequence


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
