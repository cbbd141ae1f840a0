import gzip
import time
import tracemalloc
import zipfile

import openpyxl
import pytest

from brickbat.corpora.loading import load_corpus, open_table
from brickbat.errors import InputError
from brickbat.tables import table as limits
from brickbat.tables.writing import write_table


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet"])
def test_a_long_comment_is_read_and_an_endless_one_refused(tmp_path, suffix):
    path, long = tmp_path / f"posts.{suffix}", 'so, "long"\n' * 10_000
    write_table(path, ["text", "label"], [[long, "NOT"], ["you fool", "OFF"]])
    assert load_corpus(path).texts == (long, "you fool")
    write_table(path, ["text", "label"], [["a" * (limits.MAX_CELL_CHARACTERS + 1), "NOT"]])
    with pytest.raises(InputError, match=r"(row 1|line 2): a text passes the limit of 2,000,000"):
        load_corpus(path)


def test_an_endless_line_is_refused(tmp_path):
    (tmp_path / "posts.txt").write_bytes(b"a" * (limits.MAX_LINE_CHARACTERS + 1))
    with pytest.raises(InputError, match="line 1: the line passes the limit of 20,000,000"):
        open_table(tmp_path / "posts.txt")


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx", "parquet"])
def test_too_many_columns(tmp_path, suffix):
    columns = ["text", *(f"c{number}" for number in range(limits.MAX_COLUMNS))]
    write_table(tmp_path / f"wide.{suffix}", columns, [["a"] * len(columns)])
    with pytest.raises(InputError, match="2,001 columns"):
        open_table(tmp_path / f"wide.{suffix}")


def test_a_huge_line_with_broken_quotes_is_refused_quickly(tmp_path):
    (tmp_path / "posts.csv").write_text('text,label\n"a" "b' + ",x" * 200_000)
    start = time.process_time()
    with pytest.raises(InputError, match="columns"):
        open_table(tmp_path / "posts.csv")
    assert time.process_time() - start < 3


def test_too_many_classes(tmp_path):
    write_table(tmp_path / "posts.csv", ["text", "label"], [["good day", f"c{it}"] for it in range(201)])
    with pytest.raises(InputError, match=r"201 different labels.*--label"):
        load_corpus(tmp_path / "posts.csv")


def test_decompression_bombs(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_APPLIES_FROM_BYTES", 2**20)
    (tmp_path / "bomb.csv.gz").write_bytes(gzip.compress(b"a,b\n" * 2**20))
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", " " * 2**22)
    for name in ("bomb.csv.gz", "bomb.xlsx"):
        with pytest.raises(InputError, match=f"{name}: its content passes 1 MiB"):
            open_table(tmp_path / name)


def test_a_stray_cell_in_the_far_corner_of_a_sheet_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "text", "stray"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match=r"far\.xlsx.*XFD1048576"):
        open_table(tmp_path / "far.xlsx")


@pytest.mark.parametrize("suffix", ["csv", "tsv.gz", "jsonl", "parquet"])
def test_memory_does_not_grow_with_the_rows(tmp_path, suffix):
    def peak(rows):
        source = tmp_path / f"posts.{suffix}"
        write_table(source, ["id", "text"], ([row, f"{row} {'word ' * 200}"] for row in range(rows)))
        tracemalloc.start()
        try:
            table = open_table(source)
            write_table(tmp_path / "out.csv", table.columns, table.rows)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(27_000) < 1.2 * peak(9_000)
