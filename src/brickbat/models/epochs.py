"""When a network's training stops, in Keras and in torch alike."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from brickbat.arrays import Floats
from brickbat.errors import BrickbatError
from brickbat.models.member import EpochSettings, Lesson


def check_loss(loss: float) -> None:
    if not math.isfinite(loss):
        raise BrickbatError(f"the loss became {loss}. Lower this member's learning_rate")


@dataclass(frozen=True)
class EarlyStopping:
    settings: EpochSettings
    lesson: Lesson
    validate: Callable[[], Floats]
    get_weights: Callable[[], Any]
    set_weights: Callable[[Any], object]

    def epochs(self, most: int) -> Iterator[int]:
        """Count the epochs. With `patience`, stop early and leave the best epoch's weights in place."""
        if not (self.lesson.validation and self.settings.patience):
            yield from range(most)
            return
        losses: list[float] = []
        for epoch in range(most):
            yield epoch
            losses.append(-(self.lesson.validation.targets * np.log(self.validate() + 1e-12)).sum())
            if np.argmin(losses) == epoch:
                best = self.get_weights()
            elif epoch - np.argmin(losses) >= self.settings.patience:
                break
        self.set_weights(best)
