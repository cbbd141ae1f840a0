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
from brickbat.corpora.label_sets import UNKNOWN, label_set
from brickbat.corpora.labelling import check_names
from brickbat.corpora.targets import Targets
from brickbat.devices import using_device
from brickbat.errors import InputError, require_extra
from brickbat.inference.cascade import Model, load_model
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
    device: str | None = None

    def fit(self, X: Iterable[str], y: Iterable[Any], groups: Iterable[Any] | None = None) -> Self:
        """Train on texts `X` and labels `y`. Rows with the same value in `groups` share a fold.

        A `y` with several columns of 0 and 1 has a label in each, and NaN where it is unknown.
        """
        # Imported here, so that a program that only predicts does not wait for them.
        from brickbat.corpora.corpus import Corpus
        from brickbat.training.cross_validation import vote_system
        from brickbat.training.fitting import build_model, cross_validate
        from brickbat.training.recipe import make_recipe
        from brickbat.training.task import Task

        texts, (labels, classes, shares) = _texts(X), _several(y) or _classes(y)
        given = [] if groups is None else _column(groups, "groups")
        grouping = ["" if _is_missing(it) else str(it) for it in given]
        if len(labels) != len(texts) or len(grouping) not in (0, len(texts)):
            raise InputError(
                f"X has {len(texts)} texts, y {len(labels)} labels. Give one label, and group, per text."
            )
        corpus = Corpus.of_texts(texts, labels, grouping)
        if shares is not None:
            corpus = replace(corpus, names=tuple(map(str, classes)), shares=shares)
        task = Task.of(
            corpus.leaving_out((not it for it in labels), "without a label") if corpus.names else corpus
        )
        options = self.get_params(deep=False)
        with using_device(options.pop("device")):
            run = cross_validate(task, make_recipe(**options))
            model = build_model(run, vote_system(run))
        return self._use(replace(model, about=replace(model.about, classes=classes)))

    def _use(self, model: Model) -> Self:
        self.model_ = model
        # Labels keep their type, and scikit-learn's order: 2 before 10.
        classes = model.about.classes or model.labels
        self.classes_ = np.array(classes)
        self._columns = [model.labels.index(str(label)) for label in classes]
        self.weights_ = model.weights()
        self.oof_score_ = model.about.scores.get("out of fold")
        return self

    def predict_proba(self, X: Iterable[str]) -> Floats:
        """A row of calibrated probabilities for each text, with a column for each of `classes_`."""
        return self._fitted().predict(_texts(X)).probabilities[:, self._columns]

    def predict(self, X: Iterable[str]) -> NDArray[Any]:
        """By the thresholds that were chosen out of fold, so not always the likeliest label.

        With several labels, a row of 0 and 1 for each text.
        """
        found = self._fitted().predict(_texts(X))
        if not found.exclusive:
            return found.chosen[:, self._columns]
        return np.asarray(self.classes_[found.leaning[:, self._columns].argmax(axis=1)])

    def flag(
        self,
        X: Iterable[str],
        min_precision: float | None = None,
        labels: Any = (),
        *,
        min_recall: float | None = None,
        flag_share: float | None = None,
    ) -> NDArray[np.bool_]:
        """The `flagged` column of `predict`, for one of `labels` or else the harmful ones."""
        rule = self._fitted().flagging.at(
            min_precision, [str(it) for it in np.atleast_1d(labels)], min_recall, flag_share
        )
        return rule.apply(self.model_.predict(_texts(X)).probabilities)

    def save(self, folder: str | Path) -> None:
        """Write a folder for `brickbat.load` and `brickbat predict`."""
        with writing_folder(folder, MODEL) as draft:
            self._fitted().write(draft)

    def _fitted(self) -> Model:
        if not hasattr(self, "model_"):
            require_extra("train", "Training")
            resolve_name("sklearn.utils.validation:check_is_fitted")(self)
        return self.model_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_label = tags.target_tags.multi_output = True
        return tags


def load(folder: str | Path, device: str | None = None) -> EnsembleClassifier:
    """A fitted classifier from a saved model, a cascade, an export or the folder of a run."""
    with using_device(device):
        model = load_model(Path(folder).expanduser())
    specs = {member.spec.name: MemberSpec(**vars(member.spec)) for member in model.members}
    return EnsembleClassifier(list(specs.values()))._use(model)


_Labels = tuple[list[str], list[Any], tuple[dict[str, float], ...] | None]


def _classes(y: Any) -> _Labels:
    labels = _column(y, "y")
    if missing := [row for row, label in enumerate(labels) if _is_missing(label)]:
        raise InputError(f"y has no label at position {missing[0]}. Label or drop such rows.")
    return list(map(str, np.asarray(labels).tolist())), np.unique(labels).tolist(), None


def _several(y: Any) -> _Labels | None:
    """Each row's label set, the labels and the shares, where `y` has several columns."""
    rows = y.toarray() if hasattr(y, "toarray") else y.to_numpy() if hasattr(y, "to_numpy") else y
    if not (
        isinstance(rows, Sequence | np.ndarray)
        and any(isinstance(it, list | tuple | set | np.ndarray) for it in rows[:1])
    ):
        return None
    if getattr(rows, "shape", ())[1:] == (1,):
        return None
    try:
        shares = np.array([[np.nan if _is_missing(it) else it for it in row] for row in rows], float)
    except (TypeError, ValueError):
        shares = np.array([2.0])
    shares[shares == UNKNOWN] = np.nan
    if ((shares < 0) | (shares > 1)).any():
        raise InputError(
            "A y of several labels needs a column for each, of 0, 1, shares or NaN. "
            "scikit-learn's MultiLabelBinarizer makes one from lists."
        )
    classes = list(getattr(y, "columns", range(shares.shape[1])))
    check_names(names := list(map(str, classes)), "y")
    sets = [label_set(names, row) for row in Targets.soft(shares, exclusive=False).numbers.tolist()]
    soft = ((shares > 0) & (shares < 1)).any()
    return sets, classes, tuple(dict(zip(names, row, strict=True)) for row in shares.tolist() if soft)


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
