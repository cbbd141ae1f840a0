"""A trained member: raw texts in, the mean of its folds' probabilities out."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import msgspec
import numpy as np

from brickbat.arrays import Floats
from brickbat.storage import read_json, write_json
from brickbat.text.cleaning import clean
from brickbat.text.sentences import WINDOW, split_windows

#: For each kind of member, what fits it and what predicts with it. They are named, so that only those load.
KINDS = {
    "linear": ("linear:Linear", "linear:NgramModel"),
    "words": ("linear:WordLinear", "linear:WordModel"),
    "fasttext": ("fast_text:FastText", "fast_text:FastTextModel"),
    "keras": ("neural:Neural", "graphs:WordGraph"),
    "transformer": ("transformer:Transformer", "graphs:TokenGraph"),
    # The exports of formats 1 and 2.
    "onnx-transformer": ("transformer:Transformer", "graphs:TokenGraph"),
}
#: The characters predicted at once, which bounds memory. Each text counts as `ROW_SIZE` more.
CHUNK, ROW_SIZE = 2**18, 64
_ABOUT = "member.json"


def chunks(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + ROW_SIZE) // CHUNK
    cuts = [0, *(np.flatnonzero(np.diff(ends)) + 1).tolist(), len(texts)]
    return (texts[start:end] for start, end in pairwise(cuts) if end > start)


class Predictor(ABC):
    """A fitted model of cleaned texts. It holds all that it needs in memory, and threads may share it."""

    @abstractmethod
    def predict_proba(self, texts: Sequence[str]) -> Floats:
        """One row of class probabilities for each of one or more texts."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write into an existing folder all that `load` needs. No pickle."""

    @classmethod
    @abstractmethod
    def load(cls, folder: Path, settings: Mapping[str, Any], classes: int) -> "Predictor": ...

    def checkpoint(self, folder: Path) -> None:
        """Write one fold's model for its member's `pool`. It may leave out what that can bring back."""
        self.save(folder)


def predictor_of(kind: str) -> type[Predictor]:
    found: type[Predictor] = resolve_name(f"brickbat.inference.{KINDS[kind][1]}")
    return found


@dataclass(frozen=True)
class Description:
    """All about a member but its weights."""

    name: str
    kind: str
    settings: Mapping[str, Any]
    cleaning: tuple[str, ...]


@dataclass(frozen=True)
class TrainedMember:
    spec: Description
    models: Sequence[Predictor]
    classes: int
    #: In formats 1 and 2, a long text takes the window in which this class is least likely, not their mean.
    harmless: int | None = None
    #: Otherwise the models have two classes for each label, no and yes, of which only the ratio counts.
    exclusive: bool = True

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        parts = [self._by_windows(clean(chunk, self.spec.cleaning)) for chunk in chunks(texts)]
        return np.concatenate([np.empty((0, self.classes)), *parts])

    def _by_windows(self, texts: list[str]) -> Floats:
        count, windows = len(texts), {}
        # No character takes more than four bytes, so short texts need not be encoded to be measured.
        for row in [row for row, it in enumerate(texts) if len(it) * (1 if it.isascii() else 4) > WINDOW]:
            texts[row], *others = split_windows(texts[row])
            if others:
                windows[row] = [row, *range(len(texts), len(texts) + len(others))]
                texts += others
        answers = np.array([model.predict_proba(texts) for model in self.models])
        if not self.exclusive:
            answers = answers[..., 1::2] / (answers[..., ::2] + answers[..., 1::2] + 1e-300)
        found: Floats = answers.mean(axis=0)
        for row, own in windows.items():
            counted = own if self.harmless is None else [own[found[own, self.harmless].argmin()]]
            found[row] = found[counted].mean(axis=0)
        return found[:count]

    def save(self, folder: Path) -> None:
        for number, model in enumerate(self.models, 1):
            (folder / str(number)).mkdir(parents=True)
            model.save(folder / str(number))
        about = {"classes": self.classes, "harmless": self.harmless, "models": len(self.models)}
        write_json(folder / _ABOUT, about | {"exclusive": self.exclusive, "spec": asdict(self.spec)})

    @classmethod
    def load(cls, folder: Path) -> "TrainedMember":
        about = read_json(folder / _ABOUT)
        spec, classes = msgspec.convert(about["spec"], Description), about["classes"]
        folders = (folder / str(number + 1) for number in range(about["models"]))
        exclusive = about.get("exclusive", True)
        models = [
            predictor_of(spec.kind).load(it, spec.settings, classes * (2 - exclusive)) for it in folders
        ]
        return cls(spec, models, classes, about["harmless"], exclusive)
