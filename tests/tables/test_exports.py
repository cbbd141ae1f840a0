"""Files as other programs export them."""

import json
import zipfile

import openpyxl
import pytest

from brickbat.corpora.labels import label_key
from brickbat.corpora.loading import load_corpus, load_test, open_table
from brickbat.tables.options import ReadOptions

POSTS = tuple(f"what a {word} day this is" for word in ("fine", "dull", "cold", "warm", "long", "grey"))
LABELS = ("fine", "rude") * 3
ROWS = list(zip(POSTS, LABELS, strict=True))
CSV_ROWS = "".join(f"{post},{label}\n" for post, label in ROWS * 2)


@pytest.fixture
def save(tmp_path):
    def saved(content, name="posts.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return saved


def json_lines(record):
    return "".join(json.dumps(record(post, label)) + "\n" for post, label in ROWS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "".join(f"__label__{label} {post}\n" for post, label in ROWS)),
        ("a.json", json.dumps({"columns": ["text", "label"], "index": list(range(6)), "data": ROWS})),
        ("a.jsonl", json_lines(lambda post, label: {"text": post, "label": [label]})),
        ("a.jsonl", json_lines(lambda post, label: {"data": {"id": "7", "text": post}, "label": label})),
        ("a.jsonl", json_lines(lambda post, label: {"message": {"content": post}, "label": label})),
        (
            "a.jsonl",
            json_lines(lambda post, label: {"snippet": {"top": {"textOriginal": post}}, "label": label}),
        ),
    ],
    ids=["fasttext", "pandas-split", "listed-labels", "twitter", "chat", "youtube"],
)
def test_exports_give_their_texts_and_labels(save, name, content):
    corpus = load_corpus(save(content, name))
    assert (corpus.texts, corpus.labels) == (POSTS, LABELS)


def test_a_nested_field_is_named_by_its_path_and_its_object_stays(save):
    path = save('{"text": "hi", "author": {"id": 7, "name": "Ann"}}\n{"text": "ho"}\n', "a.jsonl")
    table = open_table(path, ReadOptions(group="author.id"))
    assert table.columns == ("text", "author", "author.id")
    assert list(table.rows) == [["hi", {"id": 7, "name": "Ann"}, 7], ["ho", None, None]]


def test_authors_are_neither_texts_nor_labels(save):
    rows = (f"{10**18 + row % 2},Ann Mary Lee{'e' * row},{'' if row else 'good day'}\n" for row in range(12))
    corpus = load_test(save("AuthorID,Author,Content\n" + "".join(rows)))
    assert (corpus.texts[:2], corpus.labels) == (("good day", ""), ())


@pytest.mark.parametrize(
    ("first", "rest", "has_header"),
    [
        ("I know where you live,threat", CSV_ROWS, False),
        ("Go away!,threat", CSV_ROWS, False),
        ("我知道你住在什么地方,威胁", CSV_ROWS, False),
        ("go away,OFF", "good day,NOT\n", False),
        ("idiot,rude", "", False),
        ("Text of the post,Urteil", CSV_ROWS, True),
        ("Inhalt des Beitrags,Urteil", CSV_ROWS, True),
        ("评论", "今天天气很好\n我们去公园\n", True),
    ],
    ids=range(8),
)
def test_a_first_row_whose_label_never_recurs(save, first, rest, has_header):
    table = open_table(save(f"{first}\n{rest}"))
    assert (table.has_header, len(list(table.rows))) == (has_header, rest.count("\n") + (not has_header))


def test_a_lone_post_keeps_its_comma(save):
    assert load_test(save("Go away, fool\n")).texts == ("Go away, fool",)


def test_label_keys_fold_turkish_case_and_keep_long_codes():
    assert (label_key("SALDIRGAN"), label_key("DEĞİL")) == (label_key("saldırgan"), label_key("değil"))
    assert label_key(str(10**18)) != label_key(str(10**18 + 1))


def test_workbook_with_a_summary_sheet_and_merged_labels(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Label", "Count"], ["fine", 3], ["rude", 2]):
        book.active.append(row)
    sheet = book.create_sheet("Data")
    for row in ([], [None, "Comment", "Label"], *([None, post] for post in POSTS)):
        sheet.append(row)
    sheet["C3"], sheet["C6"] = "fine", "rude"
    sheet.merge_cells("C3:C5")
    sheet.merge_cells("C6:C7")
    book.save(tmp_path / "posts.xlsx")
    corpus = load_corpus(tmp_path / "posts.xlsx")
    assert (corpus.texts, corpus.labels) == (POSTS[:5], ("fine",) * 3 + ("rude",) * 2)


def test_opendocument_sheet(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{(cell * 2).format(*row)}</table:table-row>" for row in ROWS)
    with zipfile.ZipFile(tmp_path / "posts.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Posts">{rows}</table:table>')
    corpus = load_corpus(tmp_path / "posts.ods")
    assert (corpus.texts, corpus.labels) == (POSTS, LABELS)
