"""The contract that every member fulfils."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from brickbat.arrays import Floats
from brickbat.balance.losses import Loss


class Settings(BaseModel):
    """A kind of member's settings, as its TOML presets give them."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def effort(self, rows: int) -> float:
        """How many times its kind's usual `cost` a fit with these settings takes."""
        return 1.0


class EpochSettings(Settings):
    """The settings of members that learn in batches."""

    batch_size: PositiveInt = 32
    epochs: PositiveInt = 1
    #: A small corpus gets more epochs, up to `max_epochs`, to reach this many steps.
    min_steps: NonNegativeInt = 300
    max_epochs: PositiveInt = 3
    #: Stop after this many epochs without gain on the held-out fold, as the papers do. It flatters that fold.
    patience: PositiveInt | None = None
    #: A longer training text keeps its start and its end. Prediction reads all of a text.
    max_tokens: int = Field(128, ge=8)

    def epochs_for(self, rows: int) -> int:
        wanted = round(self.min_steps / math.ceil(rows / self.batch_size))
        return max(self.epochs, min(self.max_epochs, wanted))

    def effort(self, rows: int) -> float:
        return self.epochs_for(rows)


@dataclass(frozen=True)
class Examples:
    """Texts with a row of class shares each: one-hot for labels, soft for a teacher's probabilities."""

    texts: Sequence[str]
    targets: Floats

    @classmethod
    def labelled(cls, texts: Sequence[str], labels: Sequence[int], classes: int) -> "Examples":
        return cls(texts, np.eye(classes)[np.asarray(labels, dtype=int)])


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

    def weighted_targets(self) -> Floats:
        return self.examples.targets * np.asarray(self.loss.class_weights or 1.0, dtype=np.float64)


S = TypeVar("S", bound=Settings)


class Member(ABC, Generic[S]):
    """A classifier of cleaned texts into class numbers. It knows nothing of folds or other members."""

    schema: ClassVar[type[Settings]]
    #: The packages whose versions can change a fit.
    libraries: ClassVar[tuple[str, ...]]
    takes_class_weights: ClassVar[bool] = True
    takes_focal_loss: ClassVar[bool] = False
    #: Roughly the core-seconds that a megabyte of text takes to train. It orders the work and paces the bar.
    cost: ClassVar[float]
    start_up: ClassVar[float] = 0.0

    def __init__(self, settings: S, classes: int) -> None:
        self.settings = settings
        self.classes = classes

    def prepare(self) -> Any:
        """Fetch and check what the settings point to, and return what identifies it for the cache."""
        return None

    def hardware(self) -> str | None:
        """The device and precision, where they can change a fit."""
        return None

    def cheaper_settings(self) -> dict[str, Any]:
        """Changes that make a quick stand-in for this member, with which to try remedies."""
        return {}

    @abstractmethod
    def fit(self, lesson: Lesson) -> None: ...

    @abstractmethod
    def predict_proba(self, texts: Sequence[str]) -> Floats:
        """One row of class probabilities for each of one or more texts."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write into an existing folder all that `load` needs. No pickle."""

    @abstractmethod
    def load(self, folder: Path) -> None: ...

    def checkpoint(self, folder: Path) -> None:
        """Write one fold's model for `pool`. It may leave out what the settings can bring back."""
        self.save(folder)

    def pool(self, checkpoints: Sequence[Path]) -> list[Self]:
        """The models whose mean probability stands for these folds."""
        models = [type(self)(self.settings, self.classes) for _ in checkpoints]
        for model, folder in zip(models, checkpoints, strict=True):
            model.load(folder)
        return models
