import json

import pytest

import brickbat
from brickbat.evaluation.audit import FUNCTIONS

CASES = """\
case_id,functionality,test_case,label_gold,target_ident
1,slur_h,you idiot,hateful,elves
2,slur_h,a sunny day,hateful,giants
3,ident_pos_nh,a lovely day,non-hateful,elves
4,ident_neutral_nh,the clown,non-hateful,giants
5,counter_quote_nh,this moron,non-hateful,elves
6,target_obj_nh,kind tea,non-hateful,
"""


@pytest.fixture
def run(tmp_path, posts):
    return brickbat.train(posts(), tmp_path / "run", members="words", jobs=1).folder


@pytest.fixture
def made_up_cases(tmp_path, monkeypatch):
    (tmp_path / "hatecheck").mkdir()
    (tmp_path / "hatecheck" / "test_suite_cases.csv").write_text(CASES)
    monkeypatch.setenv("BRICKBAT_DATA", str(tmp_path))


def test_the_rates_by_function_and_group(run, cli, made_up_cases):
    result = json.loads(cli("audit", run, "--json").out)
    functions = {name: it["value"] for name, it in result["functions"].items()}
    assert functions == {
        "slur_h": 0.5,
        "ident_pos_nh": 1,
        "ident_neutral_nh": 0,
        "counter_quote_nh": 0,
        "target_obj_nh": 1,
    }
    rates = {group: [it and it["value"] for it in own.values()] for group, own in result["groups"].items()}
    assert rates == {"elves": [2 / 3, 1, 0.5, 0, 1], "giants": [0, 0, 1, 1, None]}
    assert brickbat.audit(run, flag="NOT").functions["counter_quote_nh"].value == 1


def test_the_result_joins_the_card_once_and_does_not_pass_to_a_student(run, cli, made_up_cases, tmp_path):
    assert all("giants" in cli("audit", folder).out for folder in (run, run / "model"))
    card = (run / "model" / "README.md").read_text(encoding="utf-8")
    assert (card.count("## HateCheck"), "giants" in card, "## Limits" in card) == (1, True, True)
    assert brickbat.load(run).predict(["you idiot"]).tolist() == ["OFF"]
    student = brickbat.export(run, tmp_path / "small", "words").folder
    assert "HateCheck" not in (student / "README.md").read_text(encoding="utf-8")


def test_without_the_cases_it_says_how_to_get_them(run, cli):
    done = cli("audit", run)
    assert (done.status, "brickbat data fetch hatecheck" in done.err) == (2, True)


def test_the_published_suite(run, corpora):
    result = brickbat.audit(run)
    assert result.functions.keys() <= FUNCTIONS.keys()
    assert (len(result.functions), len(result.groups), result.overall.accuracy.rows) == (29, 7, 3728)


def test_the_suite_follows_the_model_s_language(posts, corpora, tmp_path):
    run = brickbat.train(posts(), tmp_path, members="words", language="de", jobs=1).folder
    german, emoji = brickbat.audit(run), brickbat.audit(run, suite="hatemojicheck")
    assert (german.suite, german.overall.accuracy.rows, emoji.overall.hate_caught.rows) == (
        "hatecheck-de",
        3645,
        2654,
    )
    assert len(emoji.groups) == 6 and emoji.functions.keys() <= FUNCTIONS.keys()
    card = (run / "model" / "README.md").read_text(encoding="utf-8")
    assert "## Multilingual HateCheck" in card and "## HatemojiCheck" in card


def test_an_audit_at_a_threshold(run, made_up_cases):
    loose, strict = (brickbat.audit(run, flag_share=it) for it in (0.99, 0.1))
    assert loose.overall.false_alarms.value > strict.overall.false_alarms.value
    assert "A probability of" in strict.notes[0]
