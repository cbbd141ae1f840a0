"""The trained ensemble, and its folder on disk."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from brickbat.arrays import Floats
from brickbat.ensemble.card import model_card
from brickbat.ensemble.flagging import Flagging
from brickbat.ensemble.voting import Vote
from brickbat.errors import InputError
from brickbat.folders import checksums, first_damaged, is_ours, writing
from brickbat.models.trained import TrainedMember
from brickbat.storage import atomic, digest, read_json, write_json

#: The newest format that this version reads. It adds cascades; an ensemble is still written in format 1.
FORMAT = 2
MARKER = "model.json"


@dataclass(frozen=True)
class Ensemble:
    labels: tuple[str, ...]
    members: tuple[TrainedMember, ...]
    vote: Vote
    priors: tuple[float, ...]
    #: Facts for the model card: data, counts, settings and scores. Never a training text.
    about: Mapping[str, Any] = field(default_factory=dict)
    flagging: Flagging = field(default_factory=Flagging)

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        """A row for each raw text, and a column for each of `labels`."""
        probabilities = np.stack([member.predict_proba(texts) for member in self.members])
        return self.vote.apply(probabilities, np.array(self.priors))

    def weights(self) -> dict[str, float]:
        return {it.spec.name: weight for it, weight in zip(self.members, self.vote.weights, strict=True)}

    def __reduce__(self) -> tuple[Any, ...]:
        """scikit-learn pickles fitted models to pass them between processes, and ours hold native objects."""
        with TemporaryDirectory() as scratch:
            self.save(folder := Path(scratch))
            return _unpickle, ({name: (folder / name).read_bytes() for name in checksums(folder)},)

    def save(self, folder: Path) -> None:
        with writing(folder, MARKER) as draft:
            for number, member in enumerate(self.members, 1):
                member.save(draft / "members" / str(number))
            self.flagging.save(draft)
            core = {
                "labels": self.labels,
                "weights": self.vote.weights,
                "power": self.vote.power,
                "priors": self.priors,
                "files": checksums(draft),
            }
            self._describe(draft, model_record(1, core, self.about))

    def add_to_card(self, path: Path, facts: Mapping[str, Any]) -> None:
        """Add to the `about` of this model as it is saved at `path`. No checksum covers that part."""
        stored = read_ensemble_record(path)
        self._describe(model_folder(path), {**stored, "about": {**stored["about"], **facts}})

    def _describe(self, folder: Path, record: Mapping[str, Any]) -> None:
        card = model_card(self.weights(), self.vote.power, self.flagging, record["about"])
        with atomic(folder / MARKER) as marker, atomic(folder / "README.md") as readme:
            write_json(marker, record)
            readme.write_text(card, encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Ensemble":
        """Open a model's folder, an export, or the folder of a run."""
        folder = model_folder(path)
        stored = read_ensemble_record(folder)
        core = stored["core"]
        if damaged := first_damaged(folder, core["files"]):
            raise InputError(f"{folder / damaged}: this file is missing or damaged. Copy the model again.")
        members = [TrainedMember.load(folder / "members" / str(n + 1)) for n in range(len(core["weights"]))]
        vote = Vote(tuple(core["weights"]), core["power"])
        labels, priors = tuple(core["labels"]), tuple(core["priors"])
        return cls(labels, tuple(members), vote, priors, stored["about"], Flagging.load(folder))


def _unpickle(files: Mapping[str, bytes]) -> Ensemble:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for name, content in files.items():
            (path := Path(scratch, name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return Ensemble.load(Path(scratch))


def model_folder(path: Path) -> Path:
    for folder in (path, path / "model"):
        if (folder / MARKER).is_file():
            return folder
    cause = f"no {MARKER} in it" if path.is_dir() else "not a folder" if path.exists() else "no such folder"
    raise InputError(f"{path}: not a brickbat model ({cause}). Give the --out folder of train or export.")


def model_record(format_: int, core: Mapping[str, Any], about: Mapping[str, Any]) -> dict[str, Any]:
    heading = {"brickbat": version("brickbat"), "format": format_, "checksum": digest(core)}
    return {**heading, "core": core, "about": about}


def read_ensemble_record(path: Path) -> dict[str, Any]:
    """As `read_model_record`, for the commands that cannot use a cascade."""
    stored = read_model_record(path)
    if "through" in stored["core"]:
        level = model_folder(path) / "levels" / "1"
        raise InputError(f"{path}: this is a cascade, which can only predict. Name a level, such as {level}.")
    return stored


def read_model_record(path: Path) -> dict[str, Any]:
    """A saved model's `model.json`, checked."""
    folder = model_folder(path)
    stored = read_json(folder / MARKER) if is_ours(folder, MARKER) else {}
    if isinstance(stored.get("format"), int) and stored["format"] > FORMAT:
        raise InputError(
            f"{folder}: brickbat {stored['brickbat']} saved this model in format {stored['format']}, "
            f"and this version reads up to format {FORMAT}. Upgrade brickbat."
        )
    if "about" not in stored or stored.get("checksum") != digest(stored.get("core")):
        raise InputError(
            f"{folder / MARKER}: this file is damaged, or is not brickbat's. Copy the model again."
        )
    return stored
