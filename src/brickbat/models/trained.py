"""A trained member as users meet it: raw texts in, the mean of its folds out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np

from brickbat.arrays import Floats
from brickbat.models.member import Examples, Lesson, Member
from brickbat.models.spec import MemberSpec
from brickbat.models.windows import BLAND_TEXTS, predict_by_windows
from brickbat.storage import read_json, write_json
from brickbat.text.cleaning import clean

#: The texts predicted at once, which bounds memory.
CHUNK = 1024
_ABOUT = "member.json"


@dataclass(frozen=True)
class TrainedMember:
    spec: MemberSpec
    models: Sequence[Member[Any]]
    #: The class of bland text, which a long text keeps only if all its windows do.
    harmless: int

    @classmethod
    def fit(cls, spec: MemberSpec, lesson: Lesson) -> "TrainedMember":
        def cleaned(examples: Examples) -> Examples:
            return replace(examples, texts=clean(examples.texts, spec.cleaning))

        shares = lesson.weighted_targets().mean(axis=0)
        model = spec.build(len(shares))
        validation = cleaned(lesson.validation) if lesson.validation else None
        model.fit(replace(lesson, examples=cleaned(lesson.examples), validation=validation))
        # The root lets a small harmless class win, while a member that learnt nothing names the largest.
        lift = model.predict_proba(clean(BLAND_TEXTS, spec.cleaning)).mean(axis=0) / np.sqrt(shares + 1e-6)
        return cls(spec, [model], int(lift.argmax()))

    @classmethod
    def pool(cls, spec: MemberSpec, checkpoints: Sequence[Path]) -> "TrainedMember":
        """The folds' models joined into one."""
        abouts = [read_json(folder / _ABOUT) for folder in checkpoints]
        models = spec.build(abouts[0]["classes"]).pool(checkpoints)
        return cls(spec, models, mode(about["harmless"] for about in abouts))

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        probabilities = np.empty((len(texts), self.models[0].classes))
        for start in range(0, len(texts), CHUNK):
            cleaned = clean(texts[start : start + CHUNK], self.spec.cleaning)
            probabilities[start : start + CHUNK] = predict_by_windows(self._mean, cleaned, self.harmless)
        return probabilities

    def _mean(self, texts: Sequence[str]) -> Floats:
        mean: Floats = np.mean([model.predict_proba(texts) for model in self.models], axis=0)
        return mean

    def _about(self) -> dict[str, Any]:
        return {"classes": self.models[0].classes, "harmless": self.harmless, "models": len(self.models)}

    def checkpoint(self, folder: Path) -> None:
        write_json(folder / _ABOUT, self._about())
        self.models[0].checkpoint(folder)

    def save(self, folder: Path) -> None:
        for number, model in enumerate(self.models, 1):
            (folder / str(number)).mkdir(parents=True)
            model.save(folder / str(number))
        write_json(folder / _ABOUT, {**self._about(), "spec": self.spec.describe()})

    @classmethod
    def load(cls, folder: Path) -> "TrainedMember":
        about = read_json(folder / _ABOUT)
        spec = MemberSpec(**about["spec"]).with_settings()
        models = [spec.build(about["classes"]) for _ in range(about["models"])]
        for number, model in enumerate(models, 1):
            model.load(folder / str(number))
        return cls(spec, models, about["harmless"])
