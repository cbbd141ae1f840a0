"""TF-IDF of word and character n-grams, and logistic regression."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy import sparse

from brickbat.arrays import Floats, softmax
from brickbat.models.logistic import fit_logistic
from brickbat.models.member import Lesson, Member, Settings
from brickbat.storage import read_json, write_json
from brickbat.text.vectors import words


class LinearSettings(Settings):
    #: The inverse of the regularisation strength.
    c: PositiveFloat = 3.0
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

    def _features(self, texts: Sequence[str]) -> Any:
        """Sublinear TF-IDF of unit length. Written out, so that prediction need not import scikit-learn."""
        columns = [
            [c for c in map(self._vocabulary.get, self._terms(text)) if c is not None] for text in texts
        ]
        starts = np.cumsum([0, *map(len, columns)])
        counts = sparse.csr_array(
            (np.ones(starts[-1]), np.fromiter(chain.from_iterable(columns), int), starts),
            shape=(len(texts), len(self._idf)),
        )
        counts.sum_duplicates()
        counts.data = (1 + np.log(counts.data)) * self._idf[counts.indices]
        return sparse.diags_array(1 / np.sqrt(counts.power(2).sum(axis=1) + 1e-12)) @ counts

    def fit(self, lesson: Lesson) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        texts = lesson.examples.texts
        vectoriser = TfidfVectorizer(
            analyzer=self._terms, min_df=2, max_features=self.settings.max_features, sublinear_tf=True
        )
        features = vectoriser.fit_transform(texts)
        self._vocabulary = {term: int(column) for term, column in vectoriser.vocabulary_.items()}
        self._idf = vectoriser.idf_
        self._weights, self._intercepts = fit_logistic(features, lesson.weighted_targets(), self.settings.c)

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        return softmax(self._features(texts) @ self._weights + self._intercepts)

    def save(self, folder: Path) -> None:
        write_json(folder / "terms.json", sorted(self._vocabulary, key=self._vocabulary.__getitem__))
        np.savez(folder / "weights.npz", idf=self._idf, weights=self._weights, intercepts=self._intercepts)

    def load(self, folder: Path) -> None:
        self._vocabulary = {term: column for column, term in enumerate(read_json(folder / "terms.json"))}
        with np.load(folder / "weights.npz") as stored:
            self._idf, self._weights, self._intercepts = (
                stored["idf"],
                stored["weights"],
                stored["intercepts"],
            )


@lru_cache(maxsize=50_000)
def _character_ngrams(word: str, longest: int) -> tuple[str, ...]:
    padded = f" {word[:40]} "
    return tuple(padded[i : i + n] for n in range(2, longest + 1) for i in range(len(padded) - n + 1))
