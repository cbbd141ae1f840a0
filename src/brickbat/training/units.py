"""Units: one member trained on one fold. They are the grain of caching, resuming and parallel work."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import numpy as np

from brickbat.arrays import Floats
from brickbat.cache import Cache, filling
from brickbat.corpora.targets import Examples
from brickbat.errors import BrickbatError, InputError
from brickbat.members.member import Lesson
from brickbat.members.spec import MemberSpec
from brickbat.storage import read_json, write_json

_HELD_OUT, _SECONDS = "held-out.npy", "seconds.json"
#: What cleaning and words depend on.
_TEXT_LIBRARIES = ("emoji", "regex", "wordsegment")


def library_versions(spec: MemberSpec) -> dict[str, str]:
    return {
        name: _version(name)
        for name in ("brickbat", "numpy", *_TEXT_LIBRARIES, *spec.implementation.libraries)
    }


@cache
def _version(name: str) -> str:
    try:
        return version(name)
    except PackageNotFoundError:  # TensorFlow comes under two names.
        return version(f"{name}-cpu")


def installation(spec: MemberSpec) -> dict[str, Any]:
    """The files and libraries that a member has on this machine. Fetches and checks what it needs."""
    return {"sources": spec.build().prepare(), "libraries": library_versions(spec)}


def member_identity(spec: MemberSpec) -> dict[str, Any]:
    """All about a member that can change its results."""
    return asdict(spec.describe()) | installation(spec) | {"name": None, "hardware": spec.build().hardware()}


@dataclass(frozen=True)
class Unit:
    title: str
    spec: MemberSpec
    lesson: Lesson
    held_out: Sequence[str]
    folder: Path

    @classmethod
    def of(
        cls, title: str, spec: MemberSpec, identity: Any, lesson: Lesson, held_out: Sequence[str]
    ) -> "Unit":
        def content(examples: Examples | None) -> Any:
            return examples and [examples.texts, sha256(examples.targets.choices.tobytes()).hexdigest()]

        taught = [content(lesson.examples), content(lesson.validation), asdict(lesson.loss), lesson.seed]
        return cls(title, spec, lesson, held_out, Cache("units").path([identity, taught, held_out]))

    @property
    def key(self) -> str:
        return self.folder.name

    def with_texts(self, change: Callable[[Any], Any]) -> "Unit":
        return replace(self, lesson=self.lesson.with_texts(change), held_out=change(self.held_out))

    def run(self) -> None:
        started = time.perf_counter()
        try:
            trained = self.spec.fit(self.lesson)
            probabilities = trained.predict_proba(self.held_out)
            if not np.isfinite(probabilities).all():
                raise BrickbatError("its probabilities are not numbers. Lower this member's learning_rate")
            with filling(self.folder) as draft:
                trained.models[0].checkpoint(draft)
                np.save(draft / _HELD_OUT, probabilities)
                write_json(draft / _SECONDS, time.perf_counter() - started)
        except InputError:
            raise
        except Exception as error:  # Each framework has errors of its own, and none names the unit.
            raise BrickbatError(
                f"{self.title} failed: {str(error).strip() or type(error).__name__}"
            ) from error

    def probabilities(self) -> Floats:
        return np.asarray(np.load(self.folder / _HELD_OUT))

    def seconds(self) -> float:
        return float(read_json(self.folder / _SECONDS))
