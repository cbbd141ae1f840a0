"""The one definition of the training loss, for Keras and torch alike (Zhang et al., equations 2 to 5)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Loss:
    """Cross-entropy, with a weight per class and the focal exponent where they are set."""

    class_weights: tuple[float, ...] | None = None
    gamma: float = 0.0

    def per_row(self, log_probability: Any, exp: Callable[[Any], Any]) -> Any:
        """Each row's loss before class weights, from the log-probability of its true class."""
        if not self.gamma:
            return -log_probability
        # For gamma below 1 the slope at zero is infinite, so keep just clear of it.
        return -((1 + 1e-6 - exp(log_probability)) ** self.gamma) * log_probability
