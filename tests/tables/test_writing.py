import csv
import datetime
import json

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from brickbat.corpora.loading import load_corpus, open_table
from brickbat.errors import InputError
from brickbat.tables.cells import cell_text
from brickbat.tables.writing import write_table

FORMATS = ["csv", "tsv", "jsonl", "xlsx", "parquet"]
AWKWARD = st.lists(
    st.sampled_from([*"\"',;|\t\r\n =+-@\\0é😂\x85\u2028\x01", "text", "_x000D_", "<r>", "</r>", "NULL"]),
    max_size=8,
).map("".join)
TEXTS = AWKWARD | st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]), max_size=12)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


@pytest.mark.parametrize("suffix", FORMATS)
@given(texts=st.lists(TEXTS, min_size=1, max_size=6), header=AWKWARD)
@example(texts=["a\n\ufeffb", "<r>x</r>", "'=1", "-1", "'-1"], header="=sum")
@example(texts=["\x1b[0m", "\ufeff'@"], header="")
def test_texts_and_headers_come_back_exactly(folder, suffix, texts, header):
    columns = ("text", "id", f"{header}x", "label")
    rows = [[text, f"r{number}", text[::-1], "NOT"] for number, text in enumerate(texts)]
    write_table(folder / f"out.{suffix}", columns, rows)
    table = open_table(folder / f"out.{suffix}")
    assert (table.columns, [list(map(cell_text, row)) for row in table.rows]) == (columns, rows)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.txt", "a.jsonl", "a.json"])
@given(content=st.binary(max_size=60) | st.lists(AWKWARD, max_size=8).map("\n".join).map(str.encode))
def test_any_bytes_are_read_or_refused_by_name(folder, name, content):
    (folder / name).write_bytes(content)
    try:
        corpus = load_corpus(folder / name)
    except InputError as error:
        assert name in str(error)
    else:
        assert len(corpus.ids) == len(corpus.texts) == len(corpus.labels) > 0


@pytest.mark.parametrize("suffix", [*FORMATS, "csv.gz", "zip"])
def test_a_damaged_file_is_read_or_refused_by_name(folder, suffix):
    path = folder / f"damaged.{'csv.zip' if suffix == 'zip' else suffix}"
    write_table(path, ["text", "label"], [["good day", "NOT"], ["you fool", "OFF"]])
    whole = path.read_bytes()
    for at in range(0, len(whole), len(whole) // 40 + 1):
        for content in (whole[:at], whole[:at] + b"\xff" + whole[at + 1 :]):
            path.write_bytes(content)
            try:
                assert len(load_corpus(path)) <= 3
            except InputError as error:
                assert path.name in str(error)


@pytest.mark.parametrize(
    "suffix", ["csv.gz", "TSV.bz2", "jsonl.xz", "csv.zst", "csv.zip", "parquet.gz", "xlsx.gz"]
)
def test_compressed_output(tmp_path, suffix):
    write_table(tmp_path / f"out.{suffix}", ["text", "label"], [["good day", "NOT"]])
    assert list(open_table(tmp_path / f"out.{suffix}").rows) == [["good day", "NOT"]]
    assert not (tmp_path / f"out.{suffix}").read_bytes().startswith((b"text", b"{", b"PAR1"))


def test_formulas_are_guarded_and_numbers_are_not(capsysbinary):
    write_table(
        "-", ["=head"], [["=1+1"], ["@USER"], ["-what"], ["\tx"], ["'tis"], ["-1.5"], [-2], [-0.5], [1.0]]
    )
    cells = [cell for (cell,) in csv.reader(capsysbinary.readouterr().out.decode().splitlines())]
    assert cells == ["'=head", "'=1+1", "'@USER", "'-what", "'\tx", "'tis", "-1.5", "-2", "-0.5", "1.0"]


def test_a_workbook_stores_formulas_and_long_ids_as_strings(tmp_path):
    write_table(tmp_path / "out.xlsx", ["text", "id", "p"], [["=1+1", 1123757263427186690, 0.5]])
    row = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [(it.value, it.data_type) for it in row] == [
        ("=1+1", "s"),
        ("1123757263427186690", "s"),
        (0.5, "n"),
    ]


@pytest.mark.parametrize("suffix", ["jsonl", "xlsx", "parquet"])
def test_types_survive(tmp_path, suffix):
    row = ["007", 7, 0.25, True, None]
    write_table(tmp_path / f"out.{suffix}", ["text", "n", "p", "flagged", "note"], [row])
    assert repr(list(open_table(tmp_path / f"out.{suffix}").rows)) == repr([row])


def test_parquet_types_follow_the_last_row_too(tmp_path):
    rows = [[None, 1, 1, {}]] * 10_000 + [["late", 0.5, "x", {}]]
    write_table(tmp_path / "out.parquet", ["text", "n", "n", "empty"], rows)
    table = open_table(tmp_path / "out.parquet")
    read = list(table.rows)
    assert table.columns == ("text", "n", "n_2", "empty")
    assert [read[0], read[-1]] == [[None, 1.0, "1", "{}"], ["late", 0.5, "x", "{}"]]


def test_json_lines_stay_valid(tmp_path):
    row = ["cut \ud83d\u2028", float("nan"), datetime.date(2024, 3, 1)]
    write_table(tmp_path / "out.jsonl", ["text", "p", "day"], [row])
    (line,) = (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()
    assert json.loads(line) == {"text": row[0], "p": None, "day": "2024-03-01"}


def test_a_suffix_is_refused_before_any_row_is_pulled(tmp_path):
    rows = iter([["a"]])
    with pytest.raises(InputError, match=r"out\.pdf.*\.csv"):
        write_table(tmp_path / "out.pdf", ["text"], rows)
    assert list(rows) == [["a"]]


@pytest.mark.parametrize("suffix", [*FORMATS, "csv.gz"])
def test_a_failure_leaves_the_earlier_file(tmp_path, suffix):
    def failing():
        yield ["a"]
        raise InputError("row 2")

    target = tmp_path / f"out.{suffix}"
    target.write_text("earlier")
    with pytest.raises(InputError, match="row 2"):
        write_table(target, ["text"], failing())
    assert (list(tmp_path.iterdir()), target.read_text()) == ([target], "earlier")


def test_a_workbook_never_cuts_a_text_short(tmp_path):
    with pytest.raises(InputError, match=r"Row 1 .* 32,767.*\.csv"):
        write_table(tmp_path / "out.xlsx", ["text"], [["a" * 40_000]])
