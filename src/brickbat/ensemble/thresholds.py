"""Moving the decision threshold: dividing by the class priors, raised to a power."""

import numpy as np

from brickbat.arrays import Floats, Integers, normalise
from brickbat.ensemble.metrics import score

# Negative powers undo a remedy that overshot, such as a weighted loss.
_POWERS = np.arange(-20, 31) / 20
_SMOOTHING = 0.1


def adjust(probabilities: Floats, priors: Floats, power: float) -> Floats:
    """Zhang et al.'s equation 1 at a power of 1, and no change at 0."""
    return normalise(probabilities / priors**power)


def tune_power(probabilities: Floats, priors: Floats, gold: Integers) -> float:
    """The power with the best macro-F1, smoothed so that a few lucky rows do not decide."""
    classes = probabilities.shape[1]
    f1 = [score(gold, (probabilities / priors**power).argmax(axis=1), classes).macro_f1 for power in _POWERS]
    nearness = normalise(np.exp(-0.5 * ((_POWERS[:, None] - _POWERS) / _SMOOTHING) ** 2))
    return float(_POWERS[np.argmax(nearness @ f1 - 1e-6 * np.abs(_POWERS))])
