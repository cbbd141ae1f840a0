"""A run's texts with the ensemble's probabilities, kept so that `export` needs no more than the folder."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from gzip import compress, decompress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brickbat.arrays import Floats, Integers
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.folds import families
from brickbat.corpora.targets import Targets
from brickbat.errors import InputError
from brickbat.outputs import RUN, listed_files, read_record
from brickbat.storage import file_digest

_FILE = "rows.json.gz"


@dataclass(frozen=True)
class StoredRows:
    texts: Sequence[str]
    gold: Integers | None
    #: The ensemble's `leaning`, which for training rows is out of fold.
    taught: Floats
    #: From 1. Empty for test rows.
    folds: Integers
    family: Integers

    def targets(self) -> Targets:
        assert self.gold is not None
        return Targets.of(self.gold, self.taught.shape[1])

    def take(self, chosen: NDArray[np.bool_]) -> "StoredRows":
        texts = [self.texts[row] for row in np.flatnonzero(chosen).tolist()]
        gold = None if self.gold is None else self.gold[chosen]
        return StoredRows(texts, gold, self.taught[chosen], self.folds[chosen], self.family[chosen])


def write_rows(folder: Path, training: StoredRows, test: StoredRows | None = None) -> None:
    def stored(rows: StoredRows) -> dict[str, Any]:
        return {
            "texts": rows.texts,
            "gold": rows.gold,
            "probabilities": rows.taught,
            "folds": rows.folds,
            "family": rows.family,
        }

    rows = {"training": stored(training), "test": stored(test) if test else {}}
    (folder / _FILE).write_bytes(compress(json.dumps(rows, default=np.ndarray.tolist).encode(), 3, mtime=0))


def read_rows(folder: Path) -> tuple[StoredRows, StoredRows]:
    """The training rows, and the test rows if there were any."""

    def stored(part: dict[str, Any]) -> StoredRows:
        gold = np.array(part["gold"]) if part.get("gold") else None
        texts = part.get("texts", [])
        # Formats 1 and 2 do not say which rows shared a group.
        family = np.array(part["family"]) if "family" in part else families(Corpus.of_texts(texts))
        return StoredRows(
            texts, gold, np.array(part.get("probabilities")), np.array(part.get("folds")), family
        )

    try:
        listed = listed_files(read_record(folder / RUN) or {})
        if _FILE in listed and file_digest(folder / _FILE) != listed[_FILE]:
            raise ValueError(_FILE)
        rows = json.loads(decompress((folder / _FILE).read_bytes()))
    except (OSError, EOFError, ValueError, zlib.error):
        raise InputError(
            f"{folder / _FILE} is missing or damaged. Give the whole folder that train wrote, "
            "not its model/. If it ran with --no-texts, run it again without."
        ) from None
    return stored(rows["training"]), stored(rows["test"])
