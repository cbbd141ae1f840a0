"""Each guess is certain, or is a refusal whose advice works as typed."""

import json
import re
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brickbat.corpora.catalogue import read_entry
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.harm import harmful_labels, harmless_labels
from brickbat.corpora.loading import load_corpus, load_data, load_extra
from brickbat.errors import InputError
from brickbat.tables.options import ReadOptions
from brickbat.tables.writing import write_table
from brickbat.training.task import load_task

ROWS = [
    (f"what a {word} day this is", label)
    for word in ["fine", "dull", "cold", "warm", "long", "grey"]
    for label in ("fine", "rude")
]
CSV = "".join(f"{text},{label}\n" for text, label in ROWS)
RECORDS = [{"text": text, "label": label} for text, label in ROWS]


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def saved(content, name="my posts.csv", encoding="utf-8"):
        Path(name).write_text(content if isinstance(content, str) else json.dumps(content), encoding)
        return name

    return saved


@pytest.mark.parametrize("first", ["go away,threat", "idiot,spam", "nice post,spam", "Wortlaut,Befund"])
@pytest.mark.parametrize(("line", "rows"), [(-2, 12), (-1, 13)])
def test_a_first_row_that_could_be_either_is_asked_about(save, advised, first, line, rows):
    assert json.loads(advised("check", save(f"{first}\n{CSV}"), "--json", line=line).out)["rows"] == rows


@pytest.mark.parametrize("first", ["Title,Rating", "clean_tweet,rude_or_fine", "Mensaje,Etiqueta"])
def test_a_header_with_a_sign_of_its_own_is_certain(save, first):
    assert len(load_corpus(save(f"{first}\n{CSV}"))) == 12


@pytest.mark.parametrize(
    ("content", "name", "rows"),
    [
        ({"train": RECORDS, "test": RECORDS[:3]}, "a.json", 12),
        ({"kind": ["good day to you"] * 3, "mean": ["go away now"] * 2}, "a.json", 3),
        ("text,a b,-c\n" + CSV.replace("\n", ",x\n").replace("rude,x", "rude,y"), "a.csv", 12),
        ("text,toxicity\n" + CSV.replace("fine\n", "0.2\n").replace("rude", "0.7"), "a.csv", 12),
        ("text,label,split\n" + CSV.replace("\n", ",train\n") + "hello there,fine,reserve\n", "a.csv", 13),
        ("text,label,split\n" + CSV.replace("\n", ",test\n"), "a.csv", 12),
        (
            "\n".join(
                json.dumps(it | {"label": [it["label"].replace("fine", "ok")] * (n < 6)})
                for n, it in enumerate(RECORDS)
            ),
            "a.jsonl",
            6,
        ),
    ],
    ids=["lists", "lists of texts", "columns", "scores", "split words", "only test", "empty lists"],
)
def test_the_advice_works(save, advised, content, name, rows):
    assert json.loads(advised("check", save(content, name), "--json").out)["rows"] == rows


@pytest.mark.parametrize(
    "document",
    [
        {"data": {"children": [{"data": it, "label": it["label"]} for it in RECORDS], "after": None}},
        {"users": [{"name": "Ann"}], "posts": RECORDS},
        {f"id{number}": it for number, it in enumerate(RECORDS)},
        [{"tokens": 1, "text": it["text"].split(), "label": it["label"]} for it in RECORDS],
    ],
)
def test_json_layouts(save, document):
    corpus = load_corpus(save(document, "a.json"))
    assert list(zip(corpus.texts, corpus.labels, strict=True)) == ROWS


def test_no_structure_is_scored_as_text(save):
    with pytest.raises(InputError, match="holds a structure"):
        load_corpus(save([*RECORDS, {"text": [{"photo": "a.jpg"}], "label": "fine"}], "a.json"))


def test_minus_one_is_a_class_among_sentiments(save):
    assert load_corpus(save("text,label\ngood day,1\na day,0\nbad day,-1\n")).labels == ("1", "0", "-1")


def test_a_further_file_borrows_meanings_and_not_the_layout(save):
    first = save(
        "a,b,c\n" + "".join(f"{n},{text},{n % 4}\n" for n, (text, _) in enumerate(ROWS)), "a.csv", "utf-16-le"
    )
    options = ReadOptions(text="2", label="3", threshold=2, encoding="utf-16-le")
    assert load_data(first, save("c,b\n3,señor fool\n1,good day\n", "b.csv"), options).test.labels == (
        "1",
        "0",
    )
    test = load_data(first, save("label,text\n1,señor fool\n0,good day\n", "b.csv"), options).test
    assert (test.texts[0], test.labels) == ("señor fool", ("1", "0"))
    classes = save("text,kind\nyou fool,2\ngood day,0\nyou oaf,1\n", "c.csv")
    assert load_extra(classes, load_data(first, None, options).options).labels == ("2", "0", "1")


def test_each_file_can_have_options_of_its_own(save, advised, cli):
    train, test = (
        save(f"text,label\n{CSV}"),
        save("one,two,label\nyou utter fool,you silly oaf,rude\n", "held back.csv"),
    )
    assert "--for 'held back.csv' --text one" in cli("check", train, "--test", test).err
    assert 'text from \\"one\\"' in advised("check", train, "--test", test, "--json").out
    assert "file after --for" in cli("check", train, "--for", "other.csv", "--text", "one").err


@pytest.mark.parametrize(
    ("labels", "harmless"),
    [
        ("NOT,OFF", "NOT"),
        ("0,1", "0"),
        ("False,True", "False"),
        ("not sexist,sexist", "not sexist"),
        ("derogation,none,threats", "none"),
        ("animosity,derogation,threats", ""),
        ("negative,neutral,positive", ""),
        ("0,1,2", ""),
        ("TIN,UNT", ""),
    ],
)
def test_only_a_usual_name_makes_a_label_harmless(labels, harmless):
    corpus = Corpus.of_texts(labels.split(","), labels.split(","))
    found = harmless_labels(corpus)
    assert found == tuple(filter(None, [harmless]))
    assert harmful_labels(corpus, found) == tuple(it for it in corpus.counts() if found and it != harmless)
    assert harmless_labels(corpus, corpus.labels[-1].upper()) == corpus.labels[-1:]


@pytest.mark.parametrize(
    ("name", "harmless"), [("davidson", ("2",)), ("gibert2018", ("noHate",)), ("olid-b", ())]
)
def test_the_catalogue_says_which_label_is_harmless(name, harmless):
    meanings = read_entry(name).labels
    assert harmless_labels(replace(Corpus.of_texts(meanings, meanings), meanings=meanings)) == harmless


def test_edos_as_published(corpora):
    data = load_data(
        corpora / "edos" / "edos_labelled_aggregated.csv", None, ReadOptions(label="label_sexist")
    )
    assert (len(data.training), len(data.test), data.test.ids[0][:6]) == (16_000, 4000, "sexism")
    options = ReadOptions(label="label_category", where={"label_sexist": "sexist"})
    data = load_data(corpora / "edos" / "edos_labelled_aggregated.csv", None, options)
    assert (len(data.training), len(data.test), harmless_labels(data.training)) == (3884, 970, ())


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["good day", "you fool", "", " "]),
            st.sampled_from(["a", "b", "c", "", "NULL"]),
            st.sampled_from(["train", "Dev", "test"]),
            st.sampled_from(["en", "de"]),
        ),
        max_size=30,
    ),
    st.booleans(),
    st.booleans(),
)
def test_no_input_row_vanishes_uncounted(tmp_path_factory, drawn, filtering, dropping):
    rows = [*(("post " + it, it, "train", "en") for it in "abc"), ("tested", "a", "test", "en"), *drawn]
    write_table(path := tmp_path_factory.mktemp("rows") / "a.csv", ["text", "label", "split", "lang"], rows)
    options = ReadOptions(where={"lang": "en"} if filtering else {}, label_map={"c": ""} if dropping else {})
    task = load_task(path, None, options)
    counts = re.findall(r"left out (\d+) rows?|dropped because .*: (\d+)", "\n".join(task.notes()))
    assert len(task.corpus) + len(task.test or ()) + sum(int("".join(it)) for it in counts) == len(rows)


def test_a_test_set_is_not_dropped_whole(save):
    path = save("text,label,split\n" + CSV.replace("\n", ",train\n") + "buy now,spam,test\n", "a.csv")
    with pytest.raises(InputError, match="drops every test row"):
        load_task(path, None, ReadOptions(label_map={"spam": ""}))


@pytest.mark.parametrize(
    "record",
    [
        lambda text: text,
        lambda text: {"votes": [{"by": 1}, {"by": 2}], "tokens": text.split()},
        lambda text: {"type": "Default", "content": text, "reactions": []},
    ],
)
def test_records_keyed_by_id_have_their_texts_and_no_label_is_made_up(save, record):
    document = {f"p{number}": record(text) for number, (text, _) in enumerate(ROWS)}
    corpus = load_data(save(document, "a.json"), need_labels=False).training
    assert (corpus.ids, corpus.texts, corpus.labels) == (tuple(document), tuple(it for it, _ in ROWS), ())


def test_a_column_of_train_and_test_is_the_split_under_any_name(save):
    data = load_data(save("text,label,usage\n" + CSV.replace("\n", ",train\n") + "hello there,fine,Test\n"))
    assert (len(data.training), data.test.texts) == (12, ("hello there",))


def test_a_sheet_under_another_header_is_not_passed_over(advised, tmp_path):
    book = openpyxl.Workbook()
    for sheet, header in (
        (book.active, ["text", "label"]),
        (book.create_sheet("B"), ["wrote", "call", "by"]),
    ):
        for row in (header, *ROWS):
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert json.loads(advised("check", tmp_path / "a.xlsx", "--json", naming=['"B"']).out)["rows"] == 12
