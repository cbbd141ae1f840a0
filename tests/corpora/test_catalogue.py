import csv

import pytest

from brickbat.cli.main import main
from brickbat.corpora.catalogue import entries
from brickbat.corpora.lexicons import lexicon_names, load_lexicon, present_lexicons
from brickbat.corpora.loading import corpus_language, load_corpus, load_data, load_test, open_table
from brickbat.errors import InputError

AMI_KINDS = "discredit sexual_harassment stereotype dominance derailing"
#: The labels, and each split's published count of them.
COUNTS = {
    "olid-a": ("NOT OFF", {"train": (8840, 4400), "test": (620, 240)}),
    "olid-b": ("TIN UNT", {"train": (3876, 524), "test": (213, 27)}),
    "olid-c": ("IND GRP OTH", {"train": (2407, 1074, 395), "test": (100, 78, 35)}),
    "hasoc2019-en": ("NOT HOF", {"train": (3591, 2261), "test": (865, 288)}),
    "hasoc2019-en-task2": (
        "NONE HATE OFFN PRFN",
        {"train": (3591, 1143, 451, 667), "test": (865, 124, 71, 93)},
    ),
    "hasoc2019-en-task3": ("NONE TIN UNT", {"train": (3591, 2041, 220), "test": (865, 245, 43)}),
    "hasoc2019-de": ("NOT HOF", {"train": (3412, 407), "test": (714, 136)}),
    "hasoc2020-en": ("NOT HOF", {"train": (1852, 1856), "test": (785, 807)}),
    "davidson": ("0 1 2", {"train": (1430, 19190, 4163)}),
    "gibert2018": ("noHate hate", {"train": (9507, 1196)}),
    "gibert2018-balanced": ("noHate hate", {"train": (957, 957), "test": (239, 239)}),
    "twitter-hate-speech": ("0 1", {"train": (29720, 2242)}),
    "us-election-2020": ("0 1", {"train": (1782, 258), "dev": (325, 35), "test": (541, 59)}),
    "cmsb": ("FALSE TRUE", {"train": (11822, 1809)}),
    "ami2018": ("0 1", {"train": (2215, 1785), "test": (540, 460)}),
    "ami2018-categories": (AMI_KINDS, {"train": (1014, 352, 179, 148, 92), "test": (141, 44, 140, 124, 11)}),
    "tweeteval-hate": ("0 1", {"train": (5217, 3783), "dev": (573, 427), "test": (1718, 1252)}),
    "tweeteval-offensive": ("0 1", {"train": (7975, 3941), "dev": (865, 459), "test": (620, 240)}),
    "hatemojicheck": ("1 0", {"test": (2654, 1276)}),
    "hatecheck": ("hateful non-hateful", {"test": (2563, 1165)}),
    "jigsaw-toxic-sample": ("0 1", {"train": (908, 92), "dev": (923, 77)}),
    "solid-b-sample": ("TIN UNT", {"train": (40491, 10674), "dev": (2243, 591), "test": (2131, 562)}),
}
TERMS = {
    "davidson-lexicon": 178,
    "google-profanity-words": 950,
    "ldnoobw": 403,
    "mol": 364,
    "wiegand-base": 537,
    "wiegand-expanded": 2680,
}


@pytest.fixture
def put(tmp_path, monkeypatch):
    """Writes a file into an otherwise empty data folder."""
    monkeypatch.setenv("BRICKBAT_DATA", str(tmp_path))

    def file(name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return file


@pytest.mark.parametrize("name", COUNTS)
def test_published_counts(corpora, name):
    labels, splits = COUNTS[name]
    for split, counts in splits.items():
        corpus = load_test(f"{name}:{split}")
        assert corpus.counts() == dict(zip(labels.split(), counts, strict=True))
        assert set(corpus.meanings) == set(labels.split())


@pytest.mark.parametrize(
    ("name", "file", "quoting"),
    [
        ("olid-a:train", "olid/olid-training-v1.0.tsv", csv.QUOTE_MINIMAL),
        ("olid-a:test", "olid/testset-levela.tsv", csv.QUOTE_MINIMAL),
        ("ami2018:train", "ami2018/en_training.tsv", csv.QUOTE_MINIMAL),
        ("us-election-2020:train", "us-election-2020/political_train2.tsv", csv.QUOTE_MINIMAL),
        ("hasoc2019-en:train", "hasoc2019/english_dataset.tsv", csv.QUOTE_MINIMAL),
        *((f"offenseval2020-{it}", f"offenseval2020/test_{it}_tweets.tsv", csv.QUOTE_NONE) for it in "abc"),
    ],
)
def test_texts_follow_each_files_own_quoting(corpora, name, file, quoting):
    with (corpora / file).open(encoding="utf-8", newline="") as lines:
        texts = [row[1] for row in csv.reader(lines, delimiter="\t", quoting=quoting)]
    assert list(load_test(name).texts) == texts[not name.startswith("ami") :]


def test_splits(corpora):
    assert len(load_corpus("us-election-2020")) == 2400
    assert len(load_corpus("US-Election-2020:all")) == 3000
    assert len(load_data("us-election-2020").test) == len(load_corpus("us-election-2020:test")) == 600
    assert len(load_test("jigsaw-toxic-sample")) == 2000
    assert [load_data(it).test for it in ("davidson", "hatecheck", "olid-a:all", "olid-a:test")] == [None] * 4
    with pytest.raises(InputError, match=r'split of davidson "test".*all, train'):
        load_test("davidson:test")


def test_a_name_opens_as_a_table_of_its_test_rows(corpora):
    labelled, unlabelled = open_table("olid-a"), open_table("offenseval2020-a")
    assert (labelled.columns, next(labelled.rows)[::2]) == (("id", "text", "label"), ["15923", "OFF"])
    assert (unlabelled.columns, len(list(unlabelled.rows))) == (("id", "text"), 3887)


def test_rows_that_belong_together_share_a_group(corpora):
    cmsb, gibert = load_corpus("cmsb"), load_corpus("gibert2018")
    originals = [group for own, group in zip(cmsb.ids, cmsb.groups, strict=True) if own != group]
    assert (len(originals), len(set(originals))) == (2292, 1307)
    assert set(originals) <= set(cmsb.ids)
    assert (gibert.ids[1], gibert.groups[1]) == ("12834217_2", "12834217")


def test_checksums_and_downloads_follow_the_list_of_sources(corpora):
    with (corpora / "sources.tsv").open(encoding="utf-8") as lines:
        sources = {row["file"]: row for row in csv.DictReader(lines, delimiter="\t")}
    for entry in entries():
        for file, listed in entry.files.items():
            source = sources[file]
            assert "content_sha256" in listed or listed["sha256"] == source["sha256"]
            allowed = source["publisher"] == "authors" and not file.startswith("hasoc")
            assert entry.download == (
                {"repository": source["github_repo"], "commit": source["commit"]} if allowed else {}
            )


def test_every_entry_gives_credit_and_meanings():
    for entry in entries():
        assert all((entry.title, entry.credit, entry.citation, entry.terms, entry.source, entry.language))
        assert entry.kind == "lexicon" or all(entry.labels.values())
    assert (corpus_language("hasoc2019-de-task2"), corpus_language("posts.csv")) == ("de", None)


@pytest.mark.parametrize(
    ("name", "file", "content", "labels"),
    [
        (
            "founta2018",
            "founta2018/hatespeech_text_label_vote.csv",
            '"Well, good day\tnormal\t4\nyou fool\tabusive\t3\n',
            ("normal", "abusive"),
        ),
        (
            "civil-comments",
            "civil-comments/train.csv",
            'id,target,comment_text,insult\n1,0.2,"good\nday",0.0\n2,0.5,you fool,0.9\n',
            ("0", "1"),
        ),
        *(
            (f"solid-{level}", f"solid/task_{level}_distant.tsv", content, labels)
            for content in ["id\ttext\taverage\tstd\n1\tgood day\t0.2\t0.1\n2\tyou fool\t0.8\t0.1\n"]
            for level, labels in (("a", ("NOT", "OFF")), ("b", ("TIN", "UNT")))
        ),
        (
            "solid-c",
            "solid/task_c_distant.tsv",
            "id\ttext\taverage_ind\taverage_grp\taverage_oth\n"
            "1\tyou all\t0.2\t0.6\t0.1\n2\tyou fool\t0.8\t0.1\t0\n",
            ("GRP", "IND"),
        ),
    ],
    ids=range(5),
)
def test_published_formats(put, name, file, content, labels):
    put(file, content)
    corpus = load_corpus(name)
    assert (corpus.labels, corpus.texts[1]) == (labels, "you fool")


def test_reliable_rows_keep_their_class_within_a_deviation(put):
    scores = [(0.2, 0.1), (0.45, 0.1), (0.55, 0.1), (0.9, 0.3), (0.75, 0.25), (0.9, "")]
    rows = "".join(f"r{row}\tgood day\t{mean}\t{sd}\n" for row, (mean, sd) in enumerate(scores))
    put("solid/task_b_distant.tsv", f"id\ttext\taverage\tstd\n{rows}")
    corpus = load_corpus("solid-b-reliable")
    assert (corpus.ids, corpus.labels) == (("r0", "r3"), ("TIN", "UNT"))
    assert "left out 4 rows" in corpus.notes[-1] and "optimistic" in corpus.notes[0]


def test_reliable_rows_of_three_classes_clear_every_rival(put):
    rows = [
        "0.8 0.1 0.1 0.2 0.1 0.1",
        "0.2 0.6 0.1 0.1 0.1 0.45",
        "0.2 0.6 0.1 0.1 0.2 0.1",
        "0.5 0.4 0 0.1 0.1 0",
    ]
    lines = "".join(f"r{row},good day,{cells.replace(' ', ',')}\n" for row, cells in enumerate(rows))
    header = "id,text,average_ind,average_grp,average_oth,std_ind,std_grp,std_oth\n"
    put("solid/task_c_distant.tsv", (header + lines).replace(",", "\t"))
    corpus = load_corpus("solid-c-reliable")
    assert (corpus.ids, corpus.labels) == (("r0", "r2"), ("IND", "GRP"))


def test_deviations_without_scores_are_refused(put):
    put("posts.csv", "text,label,sd\ngood day,fine,0.1\n")
    with pytest.raises(InputError, match='"deviations" needs a column for each'):
        load_corpus(put("mine.toml", 'train = { file = "posts.csv", deviations = ["sd"] }'))


def test_a_description_that_extends_itself_is_refused(put, tmp_path):
    with pytest.raises(InputError, match="leads back to"):
        load_corpus(put("loop.toml", f"extends = '{tmp_path / 'loop.toml'}'"))


def test_gold_labels_are_joined_by_id_once_present(put):
    put("offenseval2020/test_a_tweets.tsv", "id\ttweet\nA0\tgood day\nA1\tyou fool\n")
    assert load_test("offenseval2020-a").labels == ()
    put("offenseval2020/test_a_labels.csv", "A1,OFF\nA0,NOT\n")
    assert load_test("offenseval2020-a").labels == ("NOT", "OFF")
    put("offenseval2020/test_a_labels.csv", "A1,OFF\nA2,NOT\n")
    with pytest.raises(InputError, match='no label for the id "A0"'):
        load_test("offenseval2020-a")


def test_a_users_own_description(put):
    put("mine/posts.csv", "text,verdict\ngood day,fine\nyou fool,Rude\n")
    put("mine/held-out.csv", "text,verdict\nyou oaf,odd\n")
    labels = '[labels]\nfine = ["harmless"]\nrude = "offensive"'
    path = put("mine/mine.toml", f'train = "posts.csv"\ntest = "held-out.csv"\n{labels}')
    corpus = load_corpus(path)
    assert (corpus.labels, corpus.meanings["rude"]) == (("fine", "rude"), ("offensive",))
    with pytest.raises(InputError, match=r'held-out\.csv, row 1: "odd" is not a label'):
        load_data(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('train = { fiel = "posts.csv" }', "fiel"),
        ('train = { file = "posts.csv", threshold = "half" }', "threshold"),
        ('train = "posts.csv"\nlabels = ["a"]', "labels"),
        ('title = "mine"', "names no data"),
        ('train = "absent.csv"', r"cannot find .*absent\.csv"),
    ],
)
def test_a_faulty_description_is_refused(put, content, message):
    with pytest.raises(InputError, match=rf"mine\.toml[:,] .*{message}"):
        load_corpus(put("mine.toml", content))


def test_an_absent_corpus_says_how_to_get_it(put):
    with pytest.raises(InputError, match="brickbat data fetch davidson"):
        load_corpus("davidson")
    with pytest.raises(InputError, match=r"registration.*english_dataset\.tsv"):
        load_corpus("hasoc2019-en")


def test_list_shows_what_is_present(put, capsys):
    put("davidson/refined_ngram_dict.csv", "ngram,prophate\nfool,0.5\n")
    assert main(["data", "list"]) == 0
    status = {row[0]: row[2] for row in map(str.split, capsys.readouterr().out.split("\n\n")[0].splitlines())}
    assert [status[it] for it in ("davidson-lexicon", "davidson", "olid-a")] == ["present", "fetchable", "by"]
    assert present_lexicons() == ["davidson-lexicon"]


def test_lexicon_sizes(corpora):
    assert {name: len(load_lexicon(name)) for name in lexicon_names()} == TERMS
    assert len(load_lexicon("wiegand-base") | load_lexicon("wiegand-expanded")) == 2860


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("words.txt", "Fool\n\n utter  oaf \nfool\n"),
        ("words.csv", "word\nfool\nutter oaf\n"),
        ("words.csv", "fool\nutter oaf\n"),
        ("words.csv", "score,term\n1,fool\n2,utter oaf\n"),
        ("words.tsv", "fool\t0.9\nutter oaf\t0.5\n"),
    ],
)
def test_a_users_own_lexicon(put, name, content):
    assert load_lexicon(put(name, content)) == {"fool", "utter oaf"}


def test_an_unknown_lexicon_lists_the_known_ones():
    with pytest.raises(InputError, match='Did you mean "ldnoobw"'):
        load_lexicon("ldnobw")


def test_edos_and_the_multilingual_suites(corpora):
    tasks = [load_data(f"edos-{it}") for it in "abc"]
    sizes = [(len(it.training), len(it.test), len(it.training.counts())) for it in tasks]
    assert sizes == [(16000, 4000, 2), (3884, 970, 4), (3884, 970, 11)]
    suites = {"ar": 3570, "de": 3645, "zh": 3378, "pt": 3691, "es": 3745}
    assert {it: len(load_test(f"hatecheck-{it}")) for it in suites} == suites
