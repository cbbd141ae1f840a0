"""A model that gives a post any number of labels, through every command."""

import json
from random import Random

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

import brickbat
from brickbat.corpora.targets import Examples, Targets
from brickbat.members.member import Lesson
from brickbat.tables.writing import write_table

CUES = {"rude": "idiot", "spam": "sale", "sweet": "lovely"}
FILLER = ["the", "a", "bus", "tea", "we", "you", "is", "are", "this", "that", "river", "team", "book", "day"]


def tagged(rows, seed=0, noise=0.0):
    """Texts, and which cues each holds. Half of the last label's cells are unknown."""
    random, texts, gold = Random(seed), [], []
    for row in range(rows):
        has = [random.random() < share for share in (0.4, 0.2, 0.3)]
        words = [
            *random.choices(FILLER, k=7),
            *(cue for cue, it in zip(CUES.values(), has, strict=True) if it),
        ]
        texts.append(" ".join(random.sample(words, len(words))))
        gold.append([it != (random.random() < noise) for it in has[:2]] + [has[2] if row % 2 else -1])
    return texts, np.array(gold, int)


def save(path, texts, gold):
    cells = (
        [n, text, *("" if it < 0 else it for it in own)]
        for n, (text, own) in enumerate(zip(texts, gold.tolist(), strict=True))
    )
    write_table(path, ["id", "text", *CUES], cells)
    return path


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("several")
    return save(folder / "train.csv", *tagged(400, noise=0.05)), save(
        folder / "test.csv", *tagged(200, 1, 0.05)
    )


@pytest.fixture(scope="module")
def run(files):
    options = brickbat.ReadOptions(label=list(CUES))
    return brickbat.train(
        files[0],
        files[0].parent / "run",
        test=files[1],
        options=options,
        members="linear,words",
        harmless="sweet",
        jobs=1,
    ).folder


@pytest.mark.parametrize("name", ["linear", "words", "fasttext", "cnn-bilstm", "transformer"])
def test_every_member_learns_them_and_ignores_unknown_cells(name, tiny_member, tmp_path):
    spec = tiny_member() if name == "transformer" else brickbat.member(name)
    spec = spec.with_settings(learning_rate=0.01, dropout=0.2) if spec.kind == "keras" else spec
    (texts, gold), (new, truth) = tagged(400), tagged(100, 1)
    trained = spec.fit_to_save(Lesson(Examples(texts, Targets.of(gold, 3))))
    found, known = trained.predict_proba(new), truth >= 0
    assert found.shape == (100, 3) and ((found > 0.5) == truth)[known].mean() > 0.9
    # Had the blanks been zeros, this would be about a half.
    assert found[truth[:, 2] == 1, 2].mean() > 0.62
    trained.save(tmp_path)
    np.testing.assert_allclose(type(trained).load(tmp_path).predict_proba(new), found, atol=1e-3)


def test_every_score_is_scikit_learn_s_on_the_known_cells(run, files, cli, read_csv):
    gold, rows = tagged(200, 1, 0.05)[1], read_csv(run / "predictions.csv")
    tables = {it["label"]: it for it in read_csv(run / "labels.csv") if it["split"] == "test"}
    evaluated, f1 = brickbat.evaluate(run, files[1]), []
    for label, own in zip(CUES, gold.T, strict=True):
        known = [row for row, it in zip(rows, own, strict=True) if it >= 0]
        truth, scores = own[own >= 0], [float(row[f"p_{label}"]) for row in known]
        f1.append(f1_score(truth, [label in row["prediction"].split("|") for row in known]))
        expected = [f1[-1], roc_auc_score(truth, scores), average_precision_score(truth, scores)]
        names = ("f1", "roc_auc", "average_precision")
        assert [float(tables[label][it]) for it in names] == pytest.approx(expected, abs=1e-3)
        assert [getattr(evaluated, it)[label] for it in names] == pytest.approx(expected, abs=1e-3)
    assert float(read_csv(run / "scores.csv")[-1]["macro_f1"]) == pytest.approx(np.mean(f1)) and min(f1) > 0.8
    assert evaluated.macro_f1.low < np.mean(f1) == pytest.approx(evaluated.macro_f1.value)
    for gold_file in ([files[1], "--label", "rude,spam", "--label", "sweet"], [run / "predictions.csv"]):
        done = cli(
            "compare", "--gold", gold_file[0], run / "predictions.csv", files[1], "--json", *gold_file[1:]
        )
        assert list(json.loads(done.out)["scores"].values()) == pytest.approx([np.mean(f1), 1]), done.err


def test_predicting(run, cli, tmp_path):
    posts = [
        "you idiot this sale",
        "the bus is a bus",
        "We are the team. This is the tea. That idiot. A day is a day.",
    ]
    (tmp_path / "new.txt").write_text("\n".join(posts))
    done = cli(
        "predict",
        run,
        tmp_path / "new.txt",
        "--out",
        "-",
        "--keep",
        "prediction,flagged",
        "--min-recall",
        0.6,
        "--flag",
        "rude",
    )
    assert done.out.splitlines() == ["prediction,flagged", "rude|spam,True", ",False", "rude,True"]
    assert brickbat.load(run).predict(posts).tolist() == [[1, 1, 0], [0, 0, 0], [1, 0, 0]]
    assert brickbat.load(run).predict_proba([]).shape == (0, 3)


def test_the_report_and_the_mistakes(run, read_csv):
    page = (run / "report.html").read_text("utf-8")
    assert all(words in page for words in ("ROC-AUC", "any of 3 labels", "rude or spam", "majority class"))
    worst = read_csv(run / "mistakes.csv")[0]
    assert worst["likely_wrong_label"] == "True" and worst["label"] != worst["prediction"]


def test_an_export(run, files, tmp_path):
    done = brickbat.export(run, tmp_path, "words")
    found = brickbat.evaluate(tmp_path, files[1], min_precision=0.7)
    assert (
        found.macro_f1.value == pytest.approx(done.student_f1) and done.student_f1 > done.ensemble_f1 - 0.05
    )
    assert found.flagged.precision.value > 0.7


def test_a_file_with_one_of_the_labels_scores_that_one(run, tmp_path):
    texts, gold = tagged(60, 2)
    write_table(tmp_path / "one.csv", ["text", "Spam"], zip(texts, gold[:, 1].tolist(), strict=True))
    assert brickbat.evaluate(run, tmp_path / "one.csv").f1 == {"spam": 1}


def test_merging_and_losses(files, posts, tmp_path):
    options = brickbat.ReadOptions(label="rude,spam")
    done = brickbat.train(
        files[0],
        tmp_path,
        options=options,
        members="words",
        extra=[posts(90)],
        label_map={"OFF": "rude"},
        balance="weighted",
        jobs=1,
    )
    assert any("says nothing of spam" in it for it in done.notes)
    assert brickbat.load(tmp_path).predict(["moron clown"]).tolist() == [[1, 0]]


def test_the_estimator_takes_a_matrix(tmp_path):
    texts, gold = tagged(200)
    model = brickbat.EnsembleClassifier("words", jobs=1).fit(texts, np.where(gold < 0, np.nan, gold))
    model.save(tmp_path)
    assert brickbat.load(tmp_path).classes_.tolist() == [0, 1, 2]
    assert model.score(["idiot lovely", "sale"], [[1, 0, 1], [0, 1, 0]]) == 1 and model.oof_score_ > 0.9
    with pytest.raises(brickbat.InputError, match="MultiLabelBinarizer"):
        model.fit(["a", "b"], [["rude"], ["rude", "spam"]])


@pytest.mark.parametrize("method", ["oversample", "back-translate", "combi", "mask-fill"])
def test_remedies_for_one_class_are_refused_by_name(files, cli, tmp_path, method):
    done = cli(
        "train",
        files[0],
        "--label",
        "rude,spam",
        "--members",
        "words",
        "--balance",
        method,
        "--out",
        tmp_path,
    )
    assert done.status == 2 and f"--balance {method}" in done.err


@pytest.mark.parametrize(("cell", "words"), [(0, "No row has spam"), (1, "no row has a 0 for spam")])
def test_a_label_with_one_side_is_refused(advised, tmp_path, cell, words):
    texts, gold = tagged(60)
    gold[:, 1] = np.where(gold[:, 1], cell, -1)
    advised(
        "train",
        save(tmp_path / "a.csv", texts, gold),
        "--label",
        "rude,spam",
        "--members",
        "words",
        "--out",
        tmp_path / "run",
        naming=[words],
    )
