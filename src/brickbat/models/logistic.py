"""The logistic regression of both linear members."""

import warnings
from typing import Any

import numpy as np

from brickbat.arrays import Floats


def fit_logistic(features: Any, targets: Floats, c: float) -> tuple[Floats, Floats]:
    """Weights (features, classes) and intercepts for a softmax, from weighted or soft targets."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    rows, labels = np.nonzero(targets)
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = LogisticRegression(C=c, max_iter=300).fit(features[rows], labels, targets[rows, labels])
    weights = np.zeros((features.shape[1], targets.shape[1]))
    intercepts = np.full(targets.shape[1], -30.0)  # A class that had no rows is never predicted.
    intercepts[model.classes_[0]] = 0.0
    scored = model.classes_[-len(model.coef_) :]  # With two classes scikit-learn scores the second alone.
    weights[:, scored], intercepts[scored] = model.coef_.T, model.intercept_
    return weights, intercepts
