"""The trained ensemble, and its folder on disk."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import numpy as np

from brickbat.arrays import Hashes
from brickbat.errors import InputError
from brickbat.inference.card import About, model_card
from brickbat.inference.flagging import Flagging
from brickbat.inference.predictor import TrainedMember, chunks
from brickbat.inference.vote import Passages, Readings, Vote
from brickbat.outputs import MODEL, listed_files, own_files, read_record, sealed, write_record, writing_file
from brickbat.stats.systems import Predictions
from brickbat.storage import checksums, file_digest, first_damaged, write_json

CARD, _SEEN = "README.md", "seen.npy"


@dataclass(frozen=True)
class Ensemble:
    labels: tuple[str, ...]
    members: tuple[TrainedMember, ...]
    vote: Vote
    priors: tuple[float, ...]
    about: About
    flagging: Flagging
    #: Hashes of the rows that it has learnt from. Formats 1 and 2 have none.
    seen: Hashes | None

    def predict(self, texts: Sequence[str], advance: Callable[[float], object] = float) -> Predictions:
        """For raw texts, with a column for each of `labels`. `advance` is told of the rows that are done."""
        parts = [self.vote.predictions(np.empty((0, len(self.labels))))]
        for chunk in chunks(texts):
            passages = Passages.of(chunk, self.vote.reads_sentences)
            found = np.stack([member.predict_proba(passages.texts) for member in self.members])
            parts.append(self.vote.apply(Readings(found, passages.owners), np.array(self.priors)))
            advance(len(chunk))
        return Predictions.joined(parts)

    @property
    def calibrated(self) -> bool:
        return self.vote.calibrated

    @property
    def exclusive(self) -> bool:
        return not self.vote.per_label

    def weights(self) -> dict[str, float]:
        return {it.spec.name: weight for it, weight in zip(self.members, self.vote.weights, strict=True)}

    def __reduce__(self) -> tuple[Any, ...]:
        """scikit-learn pickles fitted models to pass them between processes, and ours hold native objects."""
        with TemporaryDirectory() as scratch:
            self.write(folder := Path(scratch))
            return _unpickle, ({name: (folder / name).read_bytes() for name in checksums(folder)},)

    def write(self, folder: Path) -> None:
        """Into a new folder, or a draft."""
        for number, member in enumerate(self.members, 1):
            member.save(folder / "members" / str(number))
        self.flagging.save(folder)
        if self.seen is not None:
            np.save(folder / _SEEN, self.seen)
        (folder / CARD).write_bytes(self.card())
        core = {"labels": self.labels, "priors": self.priors, **asdict(self.vote)}
        write_record(folder / MODEL, {"core": core, "about": asdict(self.about)})

    def card(self) -> bytes:
        return model_card(self.weights(), self.vote, self.flagging, self.about).encode()

    @classmethod
    def load(cls, path: Path, members: bool = True) -> "Ensemble":
        """Open a model's folder, an export, or the folder of a run. Without `members` it cannot predict."""
        folder = model_folder(path)
        record = checked_record(folder)
        core, files = record["core"], listed_files(record)
        if "through" in core:
            raise InputError(f"{path}: this is a cascade. Name a level, such as {folder / 'levels' / '1'}.")
        numbers = range(1, len(core["weights"]) + 1) if members else ()
        return cls(
            tuple(core["labels"]),
            tuple(TrainedMember.load(folder / "members" / str(number)) for number in numbers),
            msgspec.convert(core, Vote),
            tuple(core["priors"]),
            About.read(record["about"]),
            Flagging.load(folder),
            np.load(folder / _SEEN) if _SEEN in files else None,
        )


def _unpickle(files: Mapping[str, bytes]) -> Ensemble:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for name, content in files.items():
            (path := Path(scratch, name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return Ensemble.load(Path(scratch))


def model_folder(path: Path) -> Path:
    for folder in (path, path / "model"):
        if (folder / MODEL).is_file():
            return folder
    cause = f"no {MODEL} in it" if path.is_dir() else "not a folder" if path.exists() else "no such folder"
    raise InputError(f"{path}: not a brickbat model ({cause}). Give the --out folder of train or export.")


def checked_record(folder: Path) -> dict[str, Any]:
    if (record := read_record(folder / MODEL)) is None:
        raise InputError(
            f"{folder / MODEL}: this file is damaged, or is not brickbat's. Copy the model again."
        )
    files = listed_files(record)
    files.pop(CARD, None)
    if damaged := first_damaged(folder, files):
        raise InputError(f"{folder / damaged}: this file is missing or damaged. Copy the model again.")
    return record


def update_card(folder: Path, about: About, card: bytes) -> None:
    """Store what a model says of itself in its own folder. A card that the user has edited is left alone."""
    record = checked_record(folder) | {"about": asdict(about)}
    if not own_files(folder / MODEL).get(folder / CARD, True):
        raise InputError(f"{folder / CARD}: this file has changed since brickbat wrote it.")
    with writing_file(folder / MODEL) as marker, writing_file(folder / CARD) as draft:
        draft.write_bytes(card)
        if "files" in record:
            record["files"][CARD] = file_digest(draft)
        write_json(marker, sealed(record))
