"""Supervised fastText."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fasttext
import numpy as np

from brickbat.arrays import Floats
from brickbat.inference.fast_text import LABEL_MARK, FastTextModel, token_line
from brickbat.members.member import Lesson, Member, VectorSettings
from brickbat.presets import Count, CountOrZero, Positive
from brickbat.text.vectors import read_vectors, vector_size

#: The n-gram table's size in numbers: 16 MB, whatever the dimension.
_TABLE = 4_000_000
_COPIES = 6


@dataclass(frozen=True, kw_only=True)
class FastTextSettings(VectorSettings):
    dimension: Count = 32
    epochs: Count = 7
    #: A small corpus gets more epochs, to show this many rows in all.
    min_rows: CountOrZero = 15_000
    learning_rate: Positive = 0.3
    word_ngrams: Count = 2
    #: The lengths of character n-grams. A longest of 0 switches them off.
    shortest_subword: CountOrZero = 3
    longest_subword: CountOrZero = 5
    min_count: Count = 2


class FastText(Member[FastTextSettings]):
    schema = FastTextSettings
    libraries = ("fasttext-community",)
    takes_class_weights = False
    cost = 2.0

    def prepare(self) -> Any:
        return self.settings.vectors_identity()

    def fit(self, lesson: Lesson) -> FastTextModel:
        settings = self.settings
        lines = [token_line(text) for text in lesson.examples.texts]
        choices = lesson.examples.targets.choices
        labels = _label_lines(choices)
        dimension = vector_size(settings.vectors) if settings.vectors else settings.dimension
        with tempfile.TemporaryDirectory() as scratch:
            rows, vectors = Path(scratch, "rows.txt"), Path(scratch, "vectors.vec")
            # fastText reads its file in order, and a file sorted by label would ruin it.
            order = np.random.default_rng(lesson.seed).permutation(len(lines))
            rows.write_text("".join(f"{labels[row]}{lines[row]}\n" for row in order), encoding="utf-8")
            if settings.vectors:
                found = read_vectors(settings.vectors, {word for line in lines for word in line.split(" ")})
                body = "".join(f"{word} {' '.join(map(str, found[word]))}\n" for word in sorted(found))
                vectors.write_text(f"{len(found)} {dimension}\n{body}", encoding="utf-8")
            model = fasttext.train_supervised(
                str(rows),
                dim=dimension,
                epoch=max(settings.epochs, settings.min_rows // len(lines)) * choices.shape[1],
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
        return FastTextModel(model, lesson.outputs)


def _label_lines(choices: Floats) -> list[str]:
    """At each step fastText learns one of a line's labels, at random. So a share is a number of copies."""
    most = choices.max(axis=2, keepdims=True)
    copies = (
        np.round(choices / np.maximum(most, 1e-9) * _COPIES) if ((most > 0) & (most < 1)).any() else choices
    )
    rows = copies.reshape(len(choices), -1).astype(int).tolist()
    return [
        "".join(f"{LABEL_MARK}{number} " * count for number, count in enumerate(row) if count) for row in rows
    ]
