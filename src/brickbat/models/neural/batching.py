"""Batches in which a text's padding depends on its own length alone, and so does its result."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

PADDING, UNKNOWN = 0, 1
_STEP = 16


def batches(
    texts: Sequence[Sequence[int]], order: Iterable[int], size: int
) -> Iterator[tuple[list[int], NDArray[np.int32]]]:
    """Row numbers, and those rows' padded word numbers."""
    by_width = defaultdict(list)
    for row in order:
        by_width[(len(texts[row]) // _STEP + 1) * _STEP].append(row)
    for width, rows in by_width.items():
        for start in range(0, len(rows), size):
            chosen = rows[start : start + size]
            padded = [[*texts[row], *[PADDING] * (width - len(texts[row]))] for row in chosen]
            yield chosen, np.array(padded, dtype=np.int32)
