import json

import pytest
from sklearn.metrics import f1_score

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
        ("id,label,mine", [f"t{n},{GOLD[n]},{it}" for n, it in enumerate(GOOD)], 'header "prediction"'),
    ],
)
def test_files_that_cannot_be_joined_are_refused(compare, header, lines, words):
    done = compare(header, lines)
    assert (done.status, "good.csv" in done.err, words in done.err) == (2, True, True), done.err
