"""The ensemble as a scikit-learn classifier of raw texts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from brickbat.arrays import Floats
from brickbat.errors import InputError, require_extra
from brickbat.inference.cascade import Cascade, load_model
from brickbat.inference.model import Ensemble
from brickbat.members.spec import MemberSpec
from brickbat.outputs import MODEL, writing_folder

# The light install has no scikit-learn. There the class still predicts.
_BASES = [
    resolve_name(f"sklearn.base:{it}") for it in ("ClassifierMixin", "BaseEstimator") if find_spec("sklearn")
]


@dataclass(eq=False, repr=False)
class EnsembleClassifier(*_BASES):  # type: ignore[misc]
    """Members trained by cross-validation and joined by weighted soft voting.

    The parameters are the options of `brickbat train`. After `fit`, `weights_` has each member's weight
    and `oof_score_` the cross-fitted macro-F1.
    """

    members: Any = None
    _: KW_ONLY
    lineup: str | Path | None = None
    settings: Mapping[str, Any] | None = None
    balance: str | None = None
    voting: str | None = None
    folds: int = 5
    seed: int = 0
    extra: Any = ()
    label_map: Mapping[str, str] | None = None
    language: str = "en"
    vectors: str | Path | None = None
    translator: str | None = None
    pivots: str | Sequence[str] = ()
    tune: int = 0
    harmless: Any = ()
    sentences: bool = True
    jobs: int | None = None

    def fit(self, X: Iterable[str], y: Iterable[Any], groups: Iterable[Any] | None = None) -> Self:
        """Train on texts `X` and labels `y`. Rows with the same value in `groups` share a fold."""
        # Imported here, so that a program that only predicts does not wait for them.
        from brickbat.corpora.corpus import Corpus
        from brickbat.training.cross_validation import vote_system
        from brickbat.training.fitting import build_model, cross_validate
        from brickbat.training.recipe import make_recipe
        from brickbat.training.task import Task

        texts, labels = _texts(X), _column(y, "y")
        given = [] if groups is None else _column(groups, "groups")
        grouping = ["" if _is_missing(it) else str(it) for it in given]
        if len(labels) != len(texts) or len(grouping) not in (0, len(texts)):
            raise InputError(
                f"X has {len(texts)} texts, y {len(labels)} labels. Give one label, and group, per text."
            )
        if missing := [row for row, label in enumerate(labels) if _is_missing(label)]:
            raise InputError(f"y has no label at position {missing[0]}. Label or drop such rows.")
        classes = np.unique(labels)
        names = tuple(map(str, np.asarray(labels).tolist()))
        task = Task.of(Corpus.of_texts(texts, names, grouping))
        run = cross_validate(task, make_recipe(**self.get_params(deep=False)))
        model = build_model(run, vote_system(run))
        return self._use(replace(model, about=replace(model.about, classes=classes.tolist())))

    def _use(self, model: Ensemble | Cascade) -> Self:
        self.model_ = model
        # Labels keep their type, and scikit-learn's order: 2 before 10.
        about = model.about if isinstance(model, Ensemble) else None
        classes = about.classes if about and about.classes else model.labels
        self.classes_ = np.array(classes)
        self._columns = [model.labels.index(str(label)) for label in classes]
        self.weights_ = model.weights()
        self.oof_score_ = about.scores.get("out of fold") if about else None
        return self

    def predict_proba(self, X: Iterable[str]) -> Floats:
        """A row of calibrated probabilities for each text, with a column for each of `classes_`."""
        return self._fitted().predict(_texts(X)).probabilities[:, self._columns]

    def predict(self, X: Iterable[str]) -> NDArray[Any]:
        """By the thresholds that were chosen out of fold, so not always the likeliest label."""
        best = self._fitted().predict(_texts(X)).leaning[:, self._columns].argmax(axis=1)
        return np.asarray(self.classes_[best])

    def flag(self, X: Iterable[str], min_precision: float, labels: Any = ()) -> NDArray[np.bool_]:
        """The `flagged` column of `predict --min-precision`, for one of `labels` or else the harmful ones."""
        rule = self._fitted().flagging.at(min_precision, [str(it) for it in np.atleast_1d(labels)])
        return rule.apply(self.model_.predict(_texts(X)).probabilities)

    def save(self, folder: str | Path) -> None:
        """Write a folder for `brickbat.load` and `brickbat predict`."""
        with writing_folder(folder, MODEL) as draft:
            self._fitted().write(draft)

    def _fitted(self) -> Ensemble | Cascade:
        if not hasattr(self, "model_"):
            require_extra("train", "Training")
            resolve_name("sklearn.utils.validation:check_is_fitted")(self)
        return self.model_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags


def load(folder: str | Path) -> EnsembleClassifier:
    """A fitted classifier from a saved model, a cascade, an export or the folder of a run."""
    model = load_model(Path(folder).expanduser())
    specs = {member.spec.name: MemberSpec(**vars(member.spec)) for member in model.members}
    return EnsembleClassifier(list(specs.values()))._use(model)


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and value != value) or type(value).__name__ == "NAType"


def _column(values: Any, name: str) -> list[Any]:
    if isinstance(values, str | bytes):
        raise InputError(f"{name} is one string. Give a list, such as [text].")
    if isinstance(values, Mapping | set | frozenset) or not isinstance(values, Iterable):
        raise InputError(f"{name} is a {type(values).__name__}. Give a list, with one item for each row.")
    if len(shape := getattr(values, "shape", ())) > 1:
        if shape[1:] != (1,):
            raise InputError(f"{name} has the shape {shape}. Give one column.")
        values = np.asarray(values)[:, 0]
    return list(values.tolist() if isinstance(values, np.ndarray) else values)


def _texts(values: Any) -> list[str]:
    """A missing text is an empty one, and a number that a table reader made of a text is text again."""
    texts = _column(values, "X")
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            if not (_is_missing(text) or isinstance(text, int | float)):
                raise InputError(
                    f"X has a {type(text).__name__} at position {row}. Give raw texts as strings."
                )
            texts[row] = "" if _is_missing(text) else str(text)
    return texts
