"""Units: one member trained on one fold. They are the grain of caching, resuming and parallel work."""

import shutil
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from brickbat.arrays import Floats
from brickbat.errors import BrickbatError, InputError
from brickbat.folders import checksums, first_damaged
from brickbat.machine import threads_per_unit
from brickbat.models.member import Examples, Lesson
from brickbat.models.spec import MemberSpec
from brickbat.models.trained import TrainedMember
from brickbat.storage import atomic, cache_folder, cache_limit, digest, read_json, write_json

#: Raise this when a change to the code alters what a unit produces.
_VERSION = 1
_RECEIPT = "receipt.json"
_HELD_OUT = "held-out.npy"
#: Another run may still need an entry that was used this recently.
_IN_USE_SECONDS = 12 * 3600


def installation(spec: MemberSpec, classes: int) -> dict[str, Any]:
    """The files and libraries that a member has on this machine. Fetches and checks what it needs."""
    member = spec.build(classes)
    libraries = {name: version(name) for name in ("brickbat", "numpy", *member.libraries)}
    return {"sources": member.prepare(), "libraries": libraries}


def member_identity(spec: MemberSpec, classes: int) -> dict[str, Any]:
    """All about a member that can change its results."""
    identity = {**spec.describe(), "name": None, **installation(spec, classes)}
    if hardware := spec.build(classes).hardware():
        identity["sources"] = [identity["sources"], hardware]
    return identity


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
            return examples and [examples.texts, examples.targets.shape, examples.targets.ravel().tolist()]

        taught = [content(lesson.examples), content(lesson.validation), asdict(lesson.loss), lesson.seed]
        return cls(
            title,
            spec,
            lesson,
            held_out,
            cache_folder("units") / digest([_VERSION, identity, taught, held_out]),
        )

    @property
    def key(self) -> str:
        return self.folder.name

    @property
    def classes(self) -> int:
        return int(self.lesson.examples.targets.shape[1])

    def with_texts(self, change: Callable[[Any], Any]) -> "Unit":
        """A copy in which each list of texts is replaced."""
        examples, validation = (
            it and replace(it, texts=change(it.texts))
            for it in (self.lesson.examples, self.lesson.validation)
        )
        assert examples
        lesson = replace(self.lesson, examples=examples, validation=validation)
        return replace(self, lesson=lesson, held_out=change(self.held_out))

    def cost(self) -> float:
        """Roughly its seconds on one core."""
        texts, member = self.lesson.examples.texts, self.spec.build(self.classes)
        megabytes = sum(map(len, texts)) / 1e6
        return float(member.start_up + member.cost * member.settings.effort(len(texts)) * megabytes)

    def is_done(self) -> bool:
        try:
            whole = first_damaged(self.folder, read_json(self.folder / _RECEIPT)["files"]) is None
            self.folder.touch()
        except (OSError, ValueError, KeyError, TypeError):
            return False
        return whole

    def run(self) -> None:
        started = time.perf_counter()
        try:
            trained = TrainedMember.fit(self.spec, replace(self.lesson, threads=threads_per_unit()))
            probabilities = trained.predict_proba(self.held_out)
            if not np.isfinite(probabilities).all():
                raise BrickbatError("its probabilities are not numbers. Lower this member's learning_rate")
            if not self.is_done():  # Another run that shares the cache may have finished it meanwhile.
                with atomic(self.folder) as draft:
                    draft.mkdir()
                    trained.checkpoint(draft)
                    np.save(draft / _HELD_OUT, probabilities)
                    write_json(
                        draft / _RECEIPT,
                        {"files": checksums(draft), "seconds": time.perf_counter() - started},
                    )
        except InputError:
            raise
        except Exception as error:  # Each framework has errors of its own, and none names the unit.
            raise BrickbatError(
                f"{self.title} failed: {str(error).strip() or type(error).__name__}"
            ) from error

    def probabilities(self) -> Floats:
        return np.asarray(np.load(self.folder / _HELD_OUT))

    def seconds(self) -> float:
        return float(read_json(self.folder / _RECEIPT)["seconds"])


def trim_cache(needed: Collection[Path]) -> None:
    """Delete the entries that were used longest ago, until the cache is within its limit."""
    used = 0
    with suppress(OSError):  # Another run is trimming too.
        for entry in sorted(cache_folder("units").iterdir(), key=lambda entry: -entry.stat().st_mtime):
            used += sum(file.stat().st_size for file in entry.rglob("*"))
            idle = entry not in needed and time.time() - entry.stat().st_mtime > _IN_USE_SECONDS
            if idle and (used > cache_limit() or entry.suffix == ".partial"):
                shutil.rmtree(entry, ignore_errors=True)
