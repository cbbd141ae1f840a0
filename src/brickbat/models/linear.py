"""TF-IDF of word and character n-grams, and logistic regression."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy import sparse

from brickbat.arrays import Floats, normalise, softmax
from brickbat.models.logistic import fit_logistic
from brickbat.models.member import Lesson, Member, Settings
from brickbat.storage import read_json, write_json
from brickbat.text.vectors import words


class LinearSettings(Settings):
    #: The inverse of the regularisation strength.
    c: PositiveFloat = 1.5
    #: The longest character n-gram. The shortest has two characters.
    characters: PositiveInt = 5
    max_features: PositiveInt = 200_000


class Linear(Member[LinearSettings]):
    schema = LinearSettings
    libraries = ("scikit-learn",)
    cost = 3.0

    def _terms(self, text: str) -> list[str]:
        tokens = words(text)
        pieces = chain.from_iterable(_character_ngrams(token, self.settings.characters) for token in tokens)
        # The leading marks keep a word apart from the character n-gram that spells it.
        return ["\n", *(f"\t{token}" for token in tokens), *map("\t".join, pairwise(tokens)), *pieces]

    def _count(self, texts: Sequence[str]) -> Any:
        """What the fitted vectoriser would give. Written out, so that prediction needs no scikit-learn."""
        columns = [
            [c for c in map(self._vocabulary.get, self._terms(text)) if c is not None] for text in texts
        ]
        starts = np.cumsum([0, *map(len, columns)])
        counts = sparse.csr_array(
            (np.ones(starts[-1]), np.fromiter(chain.from_iterable(columns), int), starts),
            shape=(len(texts), len(self._scales)),
        )
        counts.sum_duplicates()
        return counts

    def _weigh(self, counts: Any) -> Any:
        """Sublinear term frequencies, scaled and then brought to unit length."""
        counts.data = (1 + np.log(counts.data)) * self._scales[counts.indices]
        return sparse.diags_array(1 / np.sqrt(counts.power(2).sum(axis=1) + 1e-12)) @ counts

    def fit(self, lesson: Lesson) -> None:
        from sklearn.feature_extraction.text import CountVectorizer

        vectoriser = CountVectorizer(
            analyzer=self._terms, min_df=2, max_features=self.settings.max_features, dtype=float
        )
        counts = sparse.csr_array(vectoriser.fit_transform(lesson.examples.texts))
        self._vocabulary = {term: int(column) for term, column in vectoriser.vocabulary_.items()}
        rows_by_class = (counts > 0).T @ lesson.examples.targets
        idf = 1 + np.log((1 + counts.shape[0]) / (1 + rows_by_class.sum(axis=1)))
        self._scales = idf * _class_contrast(rows_by_class)
        features = self._weigh(counts)
        self._weights, self._intercepts = fit_logistic(features, lesson.weighted_targets(), self.settings.c)

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        return softmax(self._weigh(self._count(texts)) @ self._weights + self._intercepts)

    def save(self, folder: Path) -> None:
        write_json(folder / "terms.json", sorted(self._vocabulary, key=self._vocabulary.__getitem__))
        np.savez(
            folder / "weights.npz", scales=self._scales, weights=self._weights, intercepts=self._intercepts
        )

    def load(self, folder: Path) -> None:
        self._vocabulary = {term: column for column, term in enumerate(read_json(folder / "terms.json"))}
        with np.load(folder / "weights.npz") as stored:
            self._scales, self._weights, self._intercepts = (
                stored["scales"],
                stored["weights"],
                stored["intercepts"],
            )


def _class_contrast(rows_by_class: Floats) -> Floats:
    """Each term's naive Bayes log-count ratio (Wang and Manning 2012), between its extreme classes."""
    shares = normalise(rows_by_class.sum(axis=0) + 1)
    smoothed = rows_by_class / shares + 2 * len(shares)
    return np.asarray(np.ptp(np.log(smoothed), axis=1) + 1e-3)


@lru_cache(maxsize=50_000)
def _character_ngrams(word: str, longest: int) -> tuple[str, ...]:
    padded = f" {word[:40]} "
    return tuple(padded[i : i + n] for n in range(2, longest + 1) for i in range(len(padded) - n + 1))
