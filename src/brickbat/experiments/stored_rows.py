"""A run's texts with the ensemble's probabilities, kept so that `export` needs no more than the folder."""

import json
import zlib
from dataclasses import dataclass
from gzip import compress, decompress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from brickbat.arrays import Floats, Integers
from brickbat.errors import InputError

if TYPE_CHECKING:
    from brickbat.experiments.cross_validation import CrossValidation
    from brickbat.experiments.systems import System

_FILE = "rows.json.gz"


@dataclass(frozen=True)
class StoredRows:
    texts: list[str]
    gold: Integers | None
    #: The ensemble's probabilities, which for training rows are out of fold.
    taught: Floats
    #: From 1. Empty for test rows.
    folds: Integers

    def take(self, chosen: NDArray[np.bool_]) -> "StoredRows":
        texts = [self.texts[row] for row in np.flatnonzero(chosen)]
        gold = None if self.gold is None else self.gold[chosen]
        return StoredRows(texts, gold, self.taught[chosen], self.folds[chosen])


def write_rows(folder: Path, run: "CrossValidation", system: "System") -> None:
    task, first = run.task, system.outcomes[0]
    rows = {
        "training": {
            "texts": task.corpus.texts,
            "gold": task.gold,
            "probabilities": first.out_of_fold,
            "folds": run.rounds[0].folds + 1,
        },
        "test": {"texts": task.test.texts, "gold": task.test_gold, "probabilities": first.test}
        if task.test
        else {},
    }
    (folder / _FILE).write_bytes(compress(json.dumps(rows, default=np.ndarray.tolist).encode(), 3, mtime=0))


def remove_rows(folder: Path) -> None:
    (folder / _FILE).unlink(missing_ok=True)


def read_rows(folder: Path) -> tuple[StoredRows, StoredRows]:
    """The training rows, and the test rows if there were any."""

    def stored(part: dict[str, Any]) -> StoredRows:
        gold = np.array(part["gold"]) if part.get("gold") else None
        return StoredRows(
            part.get("texts", []), gold, np.array(part.get("probabilities")), np.array(part.get("folds"))
        )

    try:
        rows = json.loads(decompress((folder / _FILE).read_bytes()))
    except (OSError, EOFError, ValueError, zlib.error):
        raise InputError(
            f"{folder / _FILE} is missing or damaged. Give the whole folder that train wrote, "
            "not its model/. If it ran with --no-texts, run it again without."
        ) from None
    return stored(rows["training"]), stored(rows["test"])
