import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import brickbat
from brickbat import EnsembleClassifier, InputError


@pytest.fixture(scope="module")
def fitted(posts):
    corpus = posts()
    return EnsembleClassifier(["linear", "fasttext"], voting="equal", folds=3).fit(
        corpus.texts, corpus.labels
    )


def test_it_works_in_clone_pipeline_and_cross_val_score(posts):
    corpus = posts(300)
    classifier = EnsembleClassifier("linear,words", folds=3)
    assert clone(classifier).get_params() == classifier.get_params()
    pipeline = make_pipeline(FunctionTransformer(np.char.upper), classifier)
    for scoring in ("f1_macro", "roc_auc"):
        assert (
            cross_val_score(pipeline, np.array(corpus.texts), corpus.labels, cv=2, scoring=scoring).min()
            > 0.9
        )


@pytest.mark.parametrize(
    "names", [{"NOT": 10, "OFF": 2}, {"NOT": False, "OFF": True}, {"NOT": 1.0, "OFF": 0.0}]
)
def test_labels_keep_their_type_and_order_through_saving(posts, names, tmp_path):
    corpus = posts()
    EnsembleClassifier("linear", folds=2).fit(corpus.texts, [names[it] for it in corpus.labels]).save(
        tmp_path / "m"
    )
    loaded = brickbat.load(tmp_path / "m")
    assert loaded.classes_.tolist() == sorted(names.values())
    (predicted,) = loaded.predict(["you idiot"]).tolist()
    assert (predicted, type(predicted)) == (names["OFF"], type(names["OFF"]))


def test_a_fitted_classifier_survives_pickling(fitted):
    texts = ["you idiot", "a sunny day"]
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(fitted)).predict_proba(texts), fitted.predict_proba(texts)
    )


def test_missing_texts_and_single_columns_are_taken(fitted):
    column = np.array([["you idiot"], [None], [np.nan], [404]], dtype=object)
    np.testing.assert_array_equal(
        fitted.predict_proba(column), fitted.predict_proba(["you idiot", "", "", "404"])
    )


def test_bad_arguments_name_the_fix(fitted):
    with pytest.raises(InputError, match="Give a list"):
        fitted.predict("you idiot")
    for texts in ({"comment": "you idiot"}, {"you idiot"}, 7, None):
        with pytest.raises(InputError, match="Give a list"):
            fitted.predict_proba(texts)
    with pytest.raises(InputError, match="position 1"):
        EnsembleClassifier("linear").fit(["a", "b"], ["x", None])
    with pytest.raises(InputError, match="2 texts"):
        EnsembleClassifier("linear").fit(["a", "b"], ["x"])
    with pytest.raises(NotFittedError):
        EnsembleClassifier().predict(["a"])


def test_saving_never_writes_over_other_files(fitted, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(InputError, match="holds something else"):
        fitted.save(tmp_path)
    assert (tmp_path / "README.md").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("members/2/1/model.bin", lambda data: data[:100], "model.bin: this file is missing or damaged"),
        ("flagging.json", lambda data: data + b" ", "flagging.json: this file is missing or damaged"),
        ("seen.npy", lambda data: data[:-8] + bytes(8), "seen.npy: this file is missing or damaged"),
        (
            "model.json",
            lambda data: data.replace(b'"rows": 120', b'"rows": 12'),
            "model.json: this file is damaged",
        ),
        ("model.json", lambda data: data[:100], "model.json: this file is damaged"),
        ("model.json", lambda data: data.replace(b'"OFF"', b'"OFf"', 1), "model.json: this file is damaged"),
        ("model.json", lambda data: data.replace(b'"format": 3', b'"format": 99'), "format 99.*Upgrade"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(fitted, tmp_path, name, change, message):
    fitted.save(tmp_path)
    (tmp_path / name).write_bytes(change((tmp_path / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        brickbat.load(tmp_path)
