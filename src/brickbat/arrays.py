"""Names for the arrays that pass between stages."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Booleans = NDArray[np.bool_]


def normalise(scores: Floats) -> Floats:
    """Scale the last axis to sum to one."""
    shares: Floats = scores / scores.sum(axis=-1, keepdims=True)
    return shares


def softmax(logits: Floats) -> Floats:
    logits = logits.astype(np.float64)
    return normalise(np.exp(logits - logits.max(axis=-1, keepdims=True)))
