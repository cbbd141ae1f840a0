"""Fitting the two logistic regressions."""

import warnings
from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from brickbat.arrays import Floats, normalise
from brickbat.errors import BrickbatError
from brickbat.inference.linear import (
    START,
    NgramModel,
    WordModel,
    all_words,
    look_up,
    ngram_terms,
    term_weights,
)
from brickbat.members.member import Lesson, Member, Settings
from brickbat.presets import Count, Positive

#: The solver keeps some 25 copies of the weights, so many classes get fewer features each.
_MOST_WEIGHTS = 4_000_000
#: Each share of a soft target costs a copy of its row, and the smallest teach nothing.
_MOST_SHARES = 8
_MOST_STEPS = 3000


@dataclass(frozen=True, kw_only=True)
class LinearSettings(Settings):
    #: The inverse of the regularisation strength.
    c: Positive = 1.5
    #: The longest character n-gram. The shortest has two characters.
    characters: Count = 5
    max_features: Count = 200_000


class Linear(Member[LinearSettings]):
    schema = LinearSettings
    libraries = ("scikit-learn", "scipy")
    cost = 3.0

    def fit(self, lesson: Lesson) -> NgramModel:
        settings, targets = self.settings, lesson.examples.targets
        most = min(settings.max_features, _MOST_WEIGHTS // targets.classes)
        terms = partial(ngram_terms, longest=settings.characters)
        vectoriser = CountVectorizer(analyzer=terms, min_df=2, max_features=most, dtype=float)
        counts = sparse.csr_array(vectoriser.fit_transform(lesson.examples.texts))
        idf = 1 + np.log((1 + counts.shape[0]) / (1 + np.bincount(counts.indices)))
        contrasts = [_class_contrast((counts > 0).T @ own) for own in targets.choices.swapaxes(0, 1)]
        scales = idf * np.mean(contrasts, axis=0)
        rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        counts.data = term_weights(rows, counts.data, scales[counts.indices])
        vocabulary = {term: int(column) for term, column in vectoriser.vocabulary_.items()}
        fitted = fit_logistic(counts, lesson.weighted_targets(), settings.c)
        return NgramModel(vocabulary, settings.characters, scales, *fitted)


def _class_contrast(rows_by_class: Floats) -> Floats:
    """Each term's naive Bayes log-count ratio (Wang and Manning 2012), between its extreme classes."""
    shares = normalise(rows_by_class.sum(axis=0) + 1)
    smoothed = rows_by_class / shares + 2 * len(shares)
    return np.asarray(np.ptp(np.log(smoothed), axis=1) + 1e-3)


@dataclass(frozen=True, kw_only=True)
class WordLinearSettings(Settings):
    c: Positive = 4.0
    vocabulary: Count = 100_000


class WordLinear(Member[WordLinearSettings]):
    schema = WordLinearSettings
    libraries = ("scikit-learn", "scipy")
    cost = 0.5

    def fit(self, lesson: Lesson) -> WordModel:
        found = all_words(lesson.examples.texts)
        most = min(self.settings.vocabulary, _MOST_WEIGHTS // lesson.examples.targets.classes)
        kept = [word for word, count in Counter(found).most_common(most) if count > 1 and word != START]
        vocabulary = {word: number for number, word in enumerate([START, *kept])}
        numbers, starts = look_up(vocabulary, found)
        shape = (len(starts), len(vocabulary) + 1)
        counts = sparse.csr_array((np.ones(len(numbers)), numbers, [*starts, len(numbers)]), shape, copy=True)
        counts.sum_duplicates()
        idf = 1 + np.log((1 + shape[0]) / (1 + np.bincount(counts.indices, minlength=shape[1])))
        features = sparse.diags_array((counts @ idf**2) ** -0.5) @ counts @ sparse.diags_array(idf)
        weights, intercepts = fit_logistic(features.tocsr(), lesson.weighted_targets(), self.settings.c)
        return WordModel(vocabulary, np.vstack([weights.T * idf, idf**2]), intercepts)


def fit_logistic(features: Any, targets: Floats, c: float) -> tuple[Floats, Floats]:
    """Weights (features, options) and intercepts, with a softmax for each of the targets' choices."""
    weights, intercepts = zip(*(_fit_choice(features, own, c) for own in targets.swapaxes(0, 1)), strict=True)
    return np.hstack(weights), np.hstack(intercepts)


def _fit_choice(features: Any, targets: Floats, c: float) -> tuple[Floats, Floats]:
    least = np.sort(targets, axis=1)[:, -_MOST_SHARES:][:, :1]
    rows, labels = np.nonzero((targets > 0) & (targets >= least))
    weights = np.zeros((features.shape[1], targets.shape[1]))
    intercepts = np.full(targets.shape[1], -30.0)  # A class that had no rows is never predicted.
    intercepts[min(labels, default=0)] = 0.0
    if len(set(labels)) < 2:
        return weights, intercepts
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # The error below says it in a user's terms.
        model = LogisticRegression(C=c, max_iter=_MOST_STEPS).fit(
            features[rows], labels, targets[rows, labels]
        )
    if model.n_iter_.max() >= _MOST_STEPS:
        raise BrickbatError(f"the fit did not converge in {_MOST_STEPS:,} steps. Lower this member's c")
    scored = model.classes_[-len(model.coef_) :]  # With two classes scikit-learn scores the second alone.
    weights[:, scored], intercepts[scored] = model.coef_.T, model.intercept_
    return weights, intercepts
