"""The contract of every kind of member: its settings, what it learns from, and its fit."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, TypeVar

import numpy as np
from msgspec import Meta

from brickbat.arrays import Floats, normalise
from brickbat.balance.losses import Loss
from brickbat.corpora.targets import Examples
from brickbat.errors import BrickbatError
from brickbat.inference.predictor import Predictor
from brickbat.presets import Count, CountOrZero
from brickbat.storage import content_of
from brickbat.text.vectors import vector_size


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A kind of member's settings, as its TOML presets give them."""

    def effort(self, rows: int) -> float:
        """How many times its kind's usual `cost` a fit with these settings takes."""
        return 1.0


@dataclass(frozen=True, kw_only=True)
class EpochSettings(Settings):
    """The settings of members that learn in batches."""

    batch_size: Count = 32
    epochs: Count = 1
    #: A small corpus gets more epochs, up to `max_epochs`, to reach this many steps.
    min_steps: CountOrZero = 300
    max_epochs: Count = 3
    #: Stop after this many epochs without gain on the held-out fold, as the papers do. It flatters that fold.
    patience: Count | None = None
    #: A longer training text keeps its start and its end. Prediction reads all of a text.
    max_tokens: Annotated[int, Meta(ge=8)] = 128

    def epochs_for(self, rows: int) -> int:
        wanted = round(self.min_steps / math.ceil(rows / self.batch_size))
        return max(self.epochs, min(self.max_epochs, wanted))

    def effort(self, rows: int) -> float:
        return self.epochs_for(rows)


@dataclass(frozen=True)
class Lesson:
    """All that a member learns from."""

    examples: Examples
    loss: Loss = field(default_factory=Loss)
    seed: int = 0
    #: Rows that pick the stopping epoch. Given only to members with the `patience` setting.
    validation: Examples | None = None
    #: None leaves it to the framework.
    threads: int | None = None

    @property
    def outputs(self) -> int:
        return self.examples.targets.options

    def weighted_targets(self) -> Floats:
        """As `Targets.choices`. A member has an output for each option, and a softmax for each choice."""
        choices = self.examples.targets.choices
        weights: Floats = np.reshape(self.loss.class_weights or [1.0] * self.outputs, choices.shape[1:])
        return choices * weights

    def with_texts(self, change: Callable[[Any], Any]) -> "Lesson":
        """A copy in which each list of texts is replaced."""
        validation = self.validation and replace(self.validation, texts=change(self.validation.texts))
        examples = replace(self.examples, texts=change(self.examples.texts))
        return replace(self, examples=examples, validation=validation)


S = TypeVar("S", bound=Settings)


class Member(ABC, Generic[S]):
    """Fits a model to cleaned texts. It knows nothing of folds or other members."""

    schema: ClassVar[type[Settings]]
    #: The packages whose versions can change a fit.
    libraries: ClassVar[tuple[str, ...]]
    takes_class_weights: ClassVar[bool] = True
    takes_focal_loss: ClassVar[bool] = False
    takes_gpu: ClassVar[bool] = False
    #: Roughly the core-seconds that a megabyte of text takes to train. It orders the work and paces the bar.
    cost: ClassVar[float]
    start_up: ClassVar[float] = 0.0

    def __init__(self, settings: S) -> None:
        self.settings = settings

    def prepare(self) -> Any:
        """Fetch and check what the settings point to, and return what identifies it for the cache."""
        return None

    def hardware(self) -> str | None:
        """The device, precision and threads, where they can change a fit."""
        return None

    def cheaper_settings(self) -> dict[str, Any]:
        """Changes that make a quick stand-in for this member, with which to try remedies."""
        return {}

    @abstractmethod
    def fit(self, lesson: Lesson) -> Predictor: ...

    def pool(self, checkpoints: Sequence[Path], sample: Examples) -> list[Predictor] | None:
        """The models to save for these folds, where that is not one loaded from each.

        `sample` checks them.
        """
        return None


@dataclass(frozen=True, kw_only=True)
class VectorSettings(Settings):
    #: A file of word vectors. Its dimension replaces the member's own.
    vectors: Path | None = None

    def vectors_identity(self) -> tuple[int, str] | None:
        return (vector_size(self.vectors), content_of(self.vectors)) if self.vectors else None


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
            choices = self.lesson.validation.targets.choices
            losses.append(
                -(choices * np.log(normalise(self.validate().reshape(choices.shape) + 1e-12))).sum()
            )
            if np.argmin(losses) == epoch:
                best = self.get_weights()
            elif epoch - np.argmin(losses) >= self.settings.patience:
                break
        self.set_weights(best)
