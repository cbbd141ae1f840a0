"""Predicting with supervised fastText."""

import errno
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import fasttext
import numpy as np

from brickbat.arrays import Floats, normalise
from brickbat.inference.predictor import Predictor
from brickbat.text.words import words

LABEL_MARK = "__label__"


def token_line(text: str) -> str:
    """Tokens on one line, less the two that fastText would obey."""
    return " ".join(words(text)).replace(LABEL_MARK, "_label_").replace("</s>", "<s>")


@dataclass(frozen=True)
class FastTextModel(Predictor):
    model: Any
    classes: int

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        scores = np.full((len(texts), self.classes), 1e-9)
        ranked = self.model.predict([token_line(text) for text in texts], k=-1)
        for row, (labels, values) in enumerate(zip(*ranked, strict=True)):
            scores[row, [int(label.removeprefix(LABEL_MARK)) for label in labels]] = values
        return normalise(scores)

    def save(self, folder: Path) -> None:
        path = folder / "model.bin"
        self.model.save_model(str(path))
        # fastText ignores a failed write. The output matrix is the last thing in a whole file.
        if not path.read_bytes().endswith(self.model.get_output_matrix().tobytes()):
            raise OSError(errno.ENOSPC, "Could not write the whole file; is the disk full?", str(path))

    @classmethod
    def load(cls, folder: Path, settings: Mapping[str, Any], classes: int) -> Self:
        return cls(fasttext.load_model(str(folder / "model.bin")), classes)
