import pytest

from brickbat.storage import read_json


@pytest.fixture
def tune(cli, tmp_path):
    def run(preset, *options):
        (tmp_path / "mine.toml").write_text(f'base = "words"\n{preset}')
        return cli("demo", "--members", tmp_path / "mine.toml", "--out", tmp_path / "run", "--tune", *options)

    return run


def test_a_poor_setting_is_replaced_and_the_score_is_marked(tune, tmp_path):
    done = tune(
        "[settings]\nvocabulary = 2\n[search]\nvocabulary = [3, 5000]\nc = [1, 9]", 4, "--set", "mine.c=5"
    )
    (described,) = read_json(tmp_path / "run" / "run.json")["settings"]["members"]
    assert described["settings"] == {"c": 5, "vocabulary": 5000}
    assert "optimistic" in done.out


def test_a_member_keeps_settings_that_no_trial_beats(tune):
    done = tune("[search]\nvocabulary = [2, 3]")
    assert "mine keeps its settings" in done.err
    assert "optimistic" not in done.out


@pytest.mark.parametrize(
    ("preset", "message"),
    [("[search]\nc = 3", "Expected array"), ("[search]\nk = [1]", '"k"'), ("search = 3", "Expected table")],
)
def test_a_bad_space_is_refused(tune, preset, message):
    done = tune(preset)
    assert (done.status, message in done.err) == (2, True)
