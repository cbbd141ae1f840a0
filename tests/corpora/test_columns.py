import pytest

from brickbat.corpora.columns import id_column, label_column, text_column
from brickbat.corpora.labels import label_key
from brickbat.corpora.loading import load_corpus, load_test, open_table
from brickbat.errors import InputError
from brickbat.tables.cells import cell_text
from brickbat.tables.options import ReadOptions

CELLS = {
    "post": lambda row: f"this is post number {row} of the whole set",
    "chinese": lambda row: f"今天天气很好我们去公园{row}",
    "class": lambda row: "OFF" if row % 3 else "NOT",
    "key": lambda row: f"k{row}",
    "person": lambda row: f"Ann Lee{chr(97 + row)}",
    "date": lambda row: f"2024-03-{row + 1:02} 10:00",
    "link": lambda row: f"https://example.org/some/long/path/to/a/page/{row}",
    "language": lambda row: "en" if row % 2 else "de",
    "blank": lambda row: "",
}


@pytest.fixture
def made(tmp_path):
    """A file from pairs such as `Body=post`: a column's name, and the kind of its cells."""

    def file(layout, header=True):
        names, kinds = zip(*(pair.split("=") for pair in layout.split(",")), strict=True)
        rows = [names] * header + [[CELLS[kind](row) for kind in kinds] for row in range(12)]
        (tmp_path / "posts.csv").write_text("".join(",".join(row) + "\n" for row in rows), encoding="utf-8")
        return tmp_path / "posts.csv"

    return file


@pytest.fixture
def saved(tmp_path):
    def file(content):
        (tmp_path / "posts.csv").write_text(content, encoding="utf-8")
        return tmp_path / "posts.csv"

    return file


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("Tweet ID=key,Tweet Text=post,Is Toxic=class", (1, 2, 0)),
        ("text=post,comment=post,label=class,prediction=class", (0, 2, None)),
        ("comment=blank,Beitrag=post,Urteil=class", (1, 2, None)),
        ("wer=person,wann=date,wo=link,was=post,lang=language,Urteil=class", (3, 5, None)),
        ("=key,内容=chinese,标签=class", (1, 2, 0)),
        ("user_id=key,text=post,label=class", (1, 2, None)),
        ("post_id=key,comment_id=key,text=post,label=class", (2, 3, None)),
    ],
)
def test_columns_are_found_without_consuming_rows(made, layout, expected):
    table, options = open_table(made(layout)), ReadOptions()
    assert (text_column(table, options), label_column(table, options), id_column(table, options)) == expected
    assert len(list(table.rows)) == 12


def test_a_file_of_labels_needs_no_text(made):
    for header in (True, False):
        table = open_table(made("id=key,label=class", header))
        assert (id_column(table, ReadOptions()), label_column(table, ReadOptions())) == (0, 1)
        assert label_column(open_table(made("label=class", header)), ReadOptions()) == 0


def test_an_unneeded_column_causes_no_refusal(made):
    table = open_table(made("text=post,subtask_a=class,subtask_b=class"))
    assert text_column(table, ReadOptions(label="absent", group="absent")) == 0


def test_options_name_columns_in_any_case_or_by_number(made):
    options = ReadOptions(text="SECOND ONE", label="3", id="a", group="b")
    corpus = load_corpus(made("first=post,second_one=person,x=class,y=class,a=key,b=language"), options)
    assert (corpus.texts[0], corpus.labels[0], corpus.ids[0], corpus.groups[0]) == (
        "Ann Leea",
        "NOT",
        "k0",
        "de",
    )
    assert 'text from "second_one", label from "x", id from "a", group from "b"' in corpus.notes[0]


@pytest.mark.parametrize(
    ("layout", "options", "message"),
    [
        ("text=post,label=class", {"text": "body"}, r'no column "body".*--text.*1 "text", 2 "label"'),
        ("text=post,label=class", {"label": "3"}, 'no column "3"'),
        ("text=post,a=class,a=class", {"label": "a"}, "--label 2 or 3"),
        ("text=post,toxic=class,insult=class", {}, r'"toxic", 3 "insult".*--label'),
        ("id=key,text=post", {}, "found no label column"),
        ("label=class", {}, "found no text column"),
        ("text=blank,label=class", {}, "every text is empty"),
        ("text=post,label=blank", {}, "no labels"),
    ],
)
def test_refusals_list_the_choices(made, layout, options, message):
    with pytest.raises(InputError, match=message):
        load_corpus(made(layout), ReadOptions(**options))


def test_rows_without_text_or_label_are_counted(saved):
    corpus = load_corpus(saved("text,label\ngood day,TIN\n ,UNT\nno label,\nnor here,NULL\nyou fool,UNT\n"))
    assert (corpus.ids, corpus.labels) == (("1", "5"), ("TIN", "UNT"))
    assert "1 row without a text (id 2)" in corpus.notes[2]
    assert "2 rows without a label (id 3, 4)" in corpus.notes[3]


def test_na_beside_one_other_label_is_a_class(saved):
    assert load_corpus(saved("text,label\ngood day,NA\nyou fool,A\n")).labels == ("NA", "A")


@pytest.mark.parametrize(
    "spellings",
    [("NOT", " not ", "Not.", "ＮＯＴ", "NOT\u200b"), ("1", "1.0", "1,0", "+1"), ("é", "e\u0301")],
)
def test_spellings_share_a_key(spellings):
    assert len({label_key(it) for it in spellings} | {label_key("-1")}) == 2


def test_scores_may_have_decimal_commas_or_percent_signs(saved):
    path = saved("text;toxicity\ngood day;0,49\nyou fool;0,5\nyou oaf;83%\n")
    assert load_corpus(path, ReadOptions(threshold=0.5)).labels == ("0", "1", "1")
    with pytest.raises(InputError, match='row 2: "high" is not a score'):
        load_corpus(saved("text;toxicity\ngood day;0,4\nyou fool;high\n"), ReadOptions(threshold=0.5))


def test_a_test_set_keeps_empty_texts_and_takes_the_training_spellings(saved):
    path = saved("text,label\ngood day,not\n,Off\nbuy now,spam\n")
    test = load_test(path, ReadOptions(group="thread").of_further(path), ["NOT", "OFF"])
    assert (test.texts, test.labels) == (("good day", "", "buy now"), ("NOT", "OFF", "spam"))


@pytest.mark.parametrize("layout", ["id=key,text=post", "text=post,label=blank", "text=post,region=language"])
def test_a_test_set_may_have_no_labels(made, layout):
    test = load_test(made(layout), ReadOptions(label="verdict").of_further("posts.csv"), ["NOT", "OFF"])
    assert (len(test), test.labels) == (12, ())


def test_training_labels_pick_the_test_column(made):
    test = load_test(made("text=post,task_1=language,task_2=class"), ReadOptions(), ["NOT", "OFF"])
    assert test.counts() == {"NOT": 4, "OFF": 8}


def test_cell_text():
    cells = [None, float("nan"), 7.0, 0.25, 2**63, True, ["é"], "cut \ud83d"]
    assert list(map(cell_text, cells)) == ["", "", "7", "0.25", str(2**63), "True", '["é"]', "cut \ufffd"]
