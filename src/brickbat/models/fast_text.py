"""Supervised fastText."""

import errno
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import fasttext
import numpy as np
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from brickbat.arrays import Floats, normalise
from brickbat.models.member import Lesson, Member
from brickbat.models.vector_settings import VectorSettings
from brickbat.text.vectors import read_vectors, vector_size, words

_LABEL = "__label__"
#: The n-gram table's size in numbers: 16 MB, whatever the dimension.
_TABLE = 4_000_000


class FastTextSettings(VectorSettings):
    dimension: PositiveInt = 32
    epochs: PositiveInt = 7
    #: A small corpus gets more epochs, to show this many rows in all.
    min_rows: NonNegativeInt = 15_000
    learning_rate: PositiveFloat = 0.3
    word_ngrams: PositiveInt = 2
    #: The lengths of character n-grams. A longest of 0 switches them off.
    shortest_subword: NonNegativeInt = 3
    longest_subword: NonNegativeInt = 5
    min_count: PositiveInt = 2


class FastText(Member[FastTextSettings]):
    schema = FastTextSettings
    libraries = ("fasttext-community",)
    takes_class_weights = False
    cost = 2.0

    def prepare(self) -> Any:
        return self.settings.vectors_identity()

    def fit(self, lesson: Lesson) -> None:
        settings = self.settings
        lines = [_line(text) for text in lesson.examples.texts]
        labels = lesson.examples.targets.argmax(axis=1)
        dimension = vector_size(settings.vectors) if settings.vectors else settings.dimension
        with tempfile.TemporaryDirectory() as scratch:
            rows, vectors = Path(scratch, "rows.txt"), Path(scratch, "vectors.vec")
            # fastText reads its file in order, and a file sorted by label would ruin it.
            order = np.random.default_rng(lesson.seed).permutation(len(lines))
            rows.write_text(
                "".join(f"{_LABEL}{labels[row]} {lines[row]}\n" for row in order), encoding="utf-8"
            )
            if settings.vectors:
                found = read_vectors(settings.vectors, {word for line in lines for word in line.split(" ")})
                body = "".join(f"{word} {' '.join(map(str, found[word]))}\n" for word in sorted(found))
                vectors.write_text(f"{len(found)} {dimension}\n{body}", encoding="utf-8")
            self._model = fasttext.train_supervised(
                str(rows),
                dim=dimension,
                epoch=max(settings.epochs, settings.min_rows // len(lines)),
                lr=settings.learning_rate,
                wordNgrams=settings.word_ngrams,
                minn=settings.shortest_subword,
                maxn=settings.longest_subword,
                minCount=settings.min_count,
                bucket=min(_TABLE // dimension, 1000 + 10 * sum(map(len, lines))),
                pretrainedVectors=str(vectors) if settings.vectors else "",
                seed=lesson.seed % 2**31,
                thread=1,  # More threads race, and the fit would not repeat.
                verbose=0,
            )

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        scores = np.full((len(texts), self.classes), 1e-9)
        ranked = self._model.predict([_line(text) for text in texts], k=-1)
        for row, (labels, values) in enumerate(zip(*ranked, strict=True)):
            scores[row, [int(label.removeprefix(_LABEL)) for label in labels]] = values
        return normalise(scores)

    def save(self, folder: Path) -> None:
        path = folder / "model.bin"
        self._model.save_model(str(path))
        # fastText ignores a failed write. The output matrix is the last thing in a whole file.
        if not path.read_bytes().endswith(self._model.get_output_matrix().tobytes()):
            raise OSError(errno.ENOSPC, "Could not write the whole file; is the disk full?", str(path))

    def load(self, folder: Path) -> None:
        self._model = fasttext.load_model(str(folder / "model.bin"))


def _line(text: str) -> str:
    """Tokens on one line, less the two that fastText would obey."""
    return " ".join(words(text)).replace(_LABEL, "_label_").replace("</s>", "<s>")
