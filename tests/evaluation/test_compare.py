import json

import pytest
from sklearn.metrics import f1_score

from brickbat.tables.writing import write_table

GOLD = ["OFF" if row % 3 == 0 else "NOT" for row in range(150)]
GOOD = ["NOT" if row % 30 == 0 else label for row, label in enumerate(GOLD)]
POOR = ["OFF" if row % 2 else "NOT" for row in range(150)]


@pytest.fixture
def compare(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.csv").write_text(
        "id,text,label\n" + "".join(f"t{n},some words,{it}\n" for n, it in enumerate(GOLD))
    )
    (tmp_path / "poor.txt").write_text("\n".join(POOR))

    def run(header, lines, *options):
        (tmp_path / "good.csv").write_text("\n".join([*filter(None, [header]), *lines]))
        return cli("compare", "--gold", "gold.csv", "good.csv", "poor.txt", *options)

    return run


@pytest.mark.parametrize(
    ("header", "lines"),
    [
        ("id,label,prediction,p_OFF", [f"t{n},{GOLD[n]},{it},0.5" for n, it in enumerate(GOOD)]),
        ("id,label,predicted_label", [f"t{n},{GOLD[n]},{it}" for n, it in enumerate(GOOD)]),
        ("ID;Label", [f"t{n};{it.lower()}" for n, it in enumerate(GOOD)][::-1]),
        ("", [f"t{n},{it}" for n, it in enumerate(GOOD)][::-1]),
        ("prediction", GOOD),
    ],
)
def test_files_are_joined_by_id_or_else_by_row(compare, header, lines):
    result = json.loads(compare(header, lines, "--json", "--label", "label").out)
    expected = {
        "good.csv": f1_score(GOLD, GOOD, average="macro"),
        "poor.txt": f1_score(GOLD, POOR, average="macro"),
    }
    assert result["scores"] == pytest.approx(expected)
    ((a, b, p),) = ((pair["a"], pair["b"], pair["p"]) for pair in result["pairs"])
    assert (a, b, p < 0.001) == ("good.csv", "poor.txt", True)


def test_the_table_has_intervals(compare):
    assert "95% interval" in compare("prediction", GOOD).out


@pytest.mark.parametrize(
    ("header", "lines", "words"),
    [
        ("prediction", GOOD[1:], "149 rows"),
        ("id,prediction", [f"t{n},{it}" for n, it in enumerate(GOOD)][1:], 'id "t0"'),
        ("id,prediction", [f"t{n // 2},{it}" for n, it in enumerate(GOOD)], "on two rows"),
        ("prediction", ["1", "0"] * 75, "NOT, OFF"),
        (
            "id,label,mine",
            [f"t{n},{GOLD[n]},{it}" for n, it in enumerate(GOOD)],
            "--for good.csv --label mine",
        ),
    ],
)
def test_files_that_cannot_be_joined_are_refused(compare, header, lines, words):
    done = compare(header, lines)
    assert (done.status, "good.csv" in done.err, words in done.err) == (2, True, True), done.err


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    columns = {
        "rewire_id": [f"en-{n}" for n in range(150)],
        "tweet key": [f"k{n}" for n in range(150)],
        "text": [f"post number {n // 2 if n < 20 else n}" for n in range(150)],
        "label": GOLD,
        "prediction": GOOD,
        "split": ["test"] * 90 + ["train"] * 60,
    }

    def write(name, titles, order=range(150), **own):
        cells = columns | own
        write_table(
            name,
            titles,
            ([cells[title][row] if title else at for title in titles] for at, row in enumerate(order)),
        )
        return name

    return write


@pytest.mark.parametrize("shared", [["rewire_id"], ["tweet key"], ["text"], ["", "rewire_id"]])
def test_any_shared_unique_column_joins(files, cli, shared):
    gold, order = files("gold.csv", [*shared, "label"]), [*range(20, 150), *range(20)]
    a, b = files("a.csv", [*shared, "prediction"]), files("b.csv", [*shared, "prediction"], order)
    done = cli("compare", "--gold", gold, a, b, "--json")
    result = json.loads(done.out)
    assert list(result["scores"].values()) == [pytest.approx(f1_score(GOLD, GOOD, average="macro"))] * 2
    assert (result["pairs"][0]["p"], "by position" in done.err) == (1, False)


def test_ids_under_another_name_join(files, cli):
    ids, order = {"key": [f"x{n}" for n in range(150)]}, [*range(20, 150), *range(20)]
    gold = files("gold.csv", ["rewire_id", "label"], rewire_id=ids["key"])
    assert "0.961" in cli("compare", "--gold", gold, files("a.csv", ["key", "prediction"], order, **ids)).out


@pytest.mark.parametrize("titles", [["prediction"], ["", "prediction"]])
def test_a_join_by_position_says_so(files, cli, titles):
    done = cli("compare", "--gold", files("gold.csv", ["rewire_id", "label"]), files("a.csv", titles))
    assert "joined by position" in done.err and "0.961" in done.out


def test_rival_joins_get_advice(files, advised):
    gold = files("gold.csv", ["rewire_id", "tweet key", "label"])
    mixed = files(
        "a.csv",
        ["rewire_id", "tweet key", "prediction"],
        **{"tweet key": [f"k{149 - n}" for n in range(150)]},
    )
    assert "0.961" in advised("compare", "--gold", gold, mixed).out


def test_only_the_test_rows_of_a_split_are_scored(files, cli):
    gold, tested = (
        files("gold.csv", ["rewire_id", "label", "split"]),
        files("a.csv", ["rewire_id", "prediction"], range(90)),
    )
    assert json.loads(cli("compare", "--gold", gold, tested, "--json").out)["rows"] == 90


@pytest.mark.parametrize(("low", "high", "threshold"), [(10, 90, 50), (0.1, 0.9, 0.5), (0, 3, 2)])
def test_a_threshold_cuts_only_columns_of_scores(files, cli, low, high, threshold):
    gold = files("gold.csv", ["rewire_id", "label"], label=[high if it == "OFF" else low for it in GOLD])
    perfect = files("a.csv", ["rewire_id", "prediction"], prediction=[int(it == "OFF") for it in GOLD])
    assert json.loads(cli("compare", "--gold", gold, perfect, "--threshold", threshold, "--json").out)[
        "scores"
    ] == {perfect: 1}
