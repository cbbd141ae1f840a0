import bz2
import gzip
import io
import json
import lzma
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from brickbat.corpora.loading import load_corpus, open_table
from brickbat.errors import InputError
from brickbat.tables.options import ReadOptions

CLEAN = (Path(__file__).parents[1] / "cases" / "clean.csv").read_bytes()


@pytest.fixture
def save(tmp_path):
    def saved(content, name="posts.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return saved


def contents(source, **options):
    table = open_table(source, ReadOptions(**options))
    return [list(table.columns), *table.rows]


TWO_ROWS = [["text", "label"], ["Well, good day", "NOT"], ["you fool", "OFF"]]


@pytest.mark.parametrize(
    "content",
    [
        'text,label\r"Well, good day",NOT\ryou fool,OFF',
        "text|label\nWell, good day|NOT\nyou fool|OFF\n",
        "text\tlabel\nWell, good day\tNOT\nyou fool\tOFF\n",
        "sep=;\ntext;label\nWell, good day;NOT\nyou fool;OFF\n",
        '"text", "label"\n"Well, good day", "NOT"\n"you fool", "OFF"\n',
        'text,label\n"Well, good day" ,NOT\nyou fool,OFF\n',
        'text,label\n"Well, good day",NOT,\nyou fool,OFF,,\n',
        '\n\nComments\n\ntext,label\n"Well, good day",NOT\nyou fool,OFF\n',
        'Export, March\nBy,Ann\n\ntext,label\n"Well, good day",NOT\nyou fool,OFF\n',
        "Queue, week 3, all posts\ntext;label\nWell, good day;NOT\nyou fool;OFF\n",
        '\ufeff"text",label\n"Well, good day",NOT\n\ufeff"Text",Label\nyou fool,OFF\n',
        '{"text": "Well, good day", "label": "NOT"}\n\n{"label": "OFF", "text": "you fool"}',
        json.dumps([dict(zip(TWO_ROWS[0], row, strict=True)) for row in TWO_ROWS[1:]], indent=1),
    ],
)
@pytest.mark.parametrize("name", ["posts.csv", "posts.txt"])
def test_layouts_give_the_same_table(save, content, name):
    assert contents(save(content, name)) == TWO_ROWS


@pytest.mark.parametrize(
    "document",
    [
        {
            "version": 1,
            "data": [{"text": "Well, good day", "label": "NOT"}, {"text": "you fool", "label": "OFF"}],
        },
        {"text": {"0": "Well, good day", "1": "you fool"}, "label": {"0": "NOT", "1": "OFF"}},
        {"text": ["Well, good day", "you fool"], "label": ["NOT", "OFF"]},
    ],
)
def test_json_documents(save, document):
    assert contents(save(json.dumps(document), "posts.json")) == TWO_ROWS


def test_json_keeps_types_and_keys_that_come_late(save):
    lines = ['{"text": "a", "n": 1}'] * 2000 + ['{"text": null, "tags": ["x"]}']
    rows = contents(save("\n".join(lines), "posts.jsonl"))
    assert [rows[0], rows[1], rows[-1]] == [["text", "n", "tags"], ["a", 1, None], [None, None, ["x"]]]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ('text,label\n"Hi" he said,NOT\n"a, b",NOT\n', '"Hi" he said'),
        ('text,label\na 5" nail,NOT\n"a, b",NOT\n', 'a 5" nail'),
        ('text,label\n"he said \\"no, thanks\\" twice",NOT\nb,NOT\n', 'he said "no, thanks" twice'),
        ('text,label\n"a shrug \\"" b",NOT\nc:\\temp,NOT\n', 'a shrug \\" b'),
        ('text\tlabel\n"opens here\tNOT\ncloses here"\tOFF\n', '"opens here'),
        ('text\tlabel\n"whole"\tNOT\n' + "plain\tNOT\n" * 2000 + 'a "late" quote\tOFF\n', '"whole"'),
        ('text,label\n"one\r\n\r\ntwo",NOT\nb,NOT\n', "one\r\n\r\ntwo"),
    ],
    ids=range(7),
)
def test_quotes(save, content, text):
    assert contents(save(content))[1] == [text, "NOT"]


@pytest.mark.parametrize(
    "lines",
    [
        ["Well, good day", "Go away, fool", "Yes, yes", "No, no"],
        ['"Quoted" start', "", "a; b; c", '"whole"', "'@USER hi"],
        ["Nice day", "comment", "my post, text, and all"],
        ["hello"],
        ["42", "{not json"],
    ],
)
def test_plain_text_is_a_post_to_a_line(save, lines):
    assert contents(save("\n".join(lines) + "\n\n", "posts.txt")) == [["text"], *([line] for line in lines)]


def test_one_column_keeps_commas_blanks_and_quoting(save):
    content = 'Text\nWell, good day\n\n"two\nlines"\nyes, you\ntext\n'
    assert contents(save(content)) == [
        ["Text"],
        ["Well, good day"],
        [""],
        ["two\nlines"],
        ["yes, you"],
        ["text"],
    ]


@pytest.mark.parametrize(
    ("content", "has_header"),
    [
        ("Beitrag,Urteil\nguten Tag,nein\ndu Narr,ja\n", True),
        ("Please paste the whole post,Was it rude at all?\n" + "good day,no\nyou fool,yes\n" * 5, True),
        ("0,1\ngood day,NOT\nyou fool,OFF\n", True),
        ("what a good day,NOT\nyou fool,OFF\n", False),
        ("idiot,toxic\ngood day,fine\nyou fool,toxic\n", False),
        ("comment,NOT\ngood day,NOT\nyou fool,OFF\nhello,NOT\n", False),
        ("15923,OFF\n27014,NOT\n", False),
    ],
)
def test_header_or_data(save, content, has_header):
    table = open_table(save(content))
    assert (table.has_header, len(list(table.rows))) == (has_header, content.count("\n") - has_header)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    "text", ["see you at the café", "It’s £5 – what “a bargain” that is", "<meta charset=windows-1252> é"]
)
@pytest.mark.parametrize("rows_before", [0, 12_000])
def test_encodings(save, encoding, text, rows_before):
    content = "text,label\n" + f"{'plain words ' * 8},NOT\n" * rows_before + f"{text},OFF\n"
    assert contents(save(content.encode(encoding)))[-1] == [text, "OFF"]


def test_another_encoding_is_named(save):
    path = save("text,label\nпривет всем,NOT\n".encode("cp1251"))
    assert "--encoding" in open_table(path).notes[0]
    assert contents(path, encoding="cp1251")[1] == ["привет всем", "NOT"]
    with pytest.raises(InputError, match=r"line 2: is not utf-8 text.*--encoding"):
        contents(path, encoding="utf-8")
    with pytest.raises(InputError, match='Unknown --encoding "klingon"'):
        contents(path, encoding="klingon")


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        bytes,
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda it: zipped({"a.csv": it, "__MACOSX/._a.csv": "x"}),
    ],
)
def test_compression_is_found_by_content_also_on_standard_input(save, monkeypatch, pack):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pack(CLEAN))))
    assert contents("-") == contents(save(pack(CLEAN), "packed")) == contents(save(CLEAN))


def test_workbook_with_a_cover_sheet_and_an_offset_table(tmp_path):
    book = openpyxl.Workbook()
    for row in (["About this export"], ["text", "the post"], ["label", "the verdict"]):
        book.active.append(row)
    sheet = book.create_sheet("Data")
    for row in (
        [],
        [None, "Queue"],
        [None, "ID", "Text", "Label"],
        [None, 7, "good day", 0],
        [],
        [None, 8, 404, 1],
    ):
        sheet.append(row)
    book.save(tmp_path / "posts.xlsx")
    corpus = load_corpus(tmp_path / "posts.xlsx")
    assert (corpus.ids, corpus.texts, corpus.labels) == (("7", "8"), ("good day", "404"), ("0", "1"))
    assert 'read the sheet "Data"' in corpus.notes[0]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ('text,label\nfine,NOT\n"never closed,OFF\nmore,NOT\n', "a.csv", "line 3: a quote opens here"),
        ('text,label\n"two\nlines",NOT\none, two,OFF\n', "a.csv", "line 4: has 3 cells"),
        ("text,label\n" + "one, two,OFF\n" * 5, "a.csv", "line 2: has 3 cells"),
        ('{"text": "a"}\n{"text": \n', "a.jsonl", "line 2: is not JSON"),
        ('{"text": "a"}\n[1]\n', "a.jsonl", "line 2: is not an object"),
        ("[" * 100_000, "a.json", "is not JSON"),
        (b"", "a.csv", "has no rows"),
        (gzip.compress(CLEAN)[:-20], "a.csv.gz", "cannot be unpacked"),
        (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "a.zip", "holds 2 data files"),
        (zipped({"[Content_Types].xml": "x"}), "a.xlsx", "cannot be read as a workbook"),
        (b"PAR1 and no more", "a.parquet", "cannot be read as Parquet"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "a.csv", "is not .*text"),
    ],
    ids=range(12),
)
def test_refusals_name_the_file_and_the_cause(save, content, name, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        contents(save(content, name))


def test_missing_sources(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: No such file"):
        open_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="Is a directory"):
        open_table(tmp_path)
    with pytest.raises(InputError, match='Did you mean "davidson"'):
        open_table("davidsen")
