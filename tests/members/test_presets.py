import numpy as np
import pytest

from brickbat.balance.plan import Balance
from brickbat.corpora.catalogue import find_corpus
from brickbat.corpora.targets import Examples
from brickbat.errors import InputError
from brickbat.members.member import EarlyStopping, EpochSettings, Lesson
from brickbat.members.spec import member, read_lineup
from brickbat.presets import preset_names
from brickbat.training.recipe import make_recipe
from brickbat.training.voting import VOTING


@pytest.mark.parametrize("name", preset_names("member"))
def test_each_member_preset_is_valid(name):
    assert member(name).describe().name == name
    for setting, values in member(name).search.items():
        for value in values:
            assert member(name, **{setting: value}).describe().settings[setting] == value


@pytest.mark.parametrize("name", preset_names("line-up"))
def test_each_lineup_is_valid(name):
    lineup, members = read_lineup(name)
    assert all(spec.describe() for spec in members)
    assert Balance.parse(lineup.balance) and lineup.voting in VOTING
    assert all(map(find_corpus, lineup.extra))


def test_the_language_picks_the_lineup():
    def names(language):
        return [spec.name for spec in make_recipe(language=language).members]

    assert names("en") == names("EN-gb") == ["linear", "fasttext", "cnn-bilstm", "roberta", "toxic-bert"]
    assert names("de") == ["linear", "fasttext", "cnn-bilstm", "xlm-roberta"]


def test_a_user_s_files_stand_for_presets(tmp_path):
    (tmp_path / "Mine.toml").write_text('base = "linear"\ncleaning = ["lowercase"]\n[settings]\nc = 9')
    (tmp_path / "team.toml").write_text(
        f"members = ['{tmp_path / 'Mine.toml'}', 'roberta']\nvoting = 'equal'\n[settings.roberta]\nepochs = 4"
    )
    recipe = make_recipe(lineup=tmp_path / "team.toml", settings={"roberta.trained_layers": "all"})
    mine, roberta = recipe.members
    assert (mine.name, mine.cleaning, mine.settings["c"], recipe.voting) == (
        "Mine",
        ("lowercase",),
        9,
        "equal",
    )
    assert (roberta.settings["epochs"], roberta.settings["trained_layers"]) == (4, "all")


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"epoch": 3}, 'Did you mean "epochs"'), ({"epochs": 0}, "epochs = 0.*>= 1")],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        member("fasttext", **settings).build()


@pytest.mark.parametrize("name", ["cnn-2", "bigru"])
def test_the_other_networks_learn_and_stop_early(name, posts):
    corpus = posts(150)
    examples = Examples.labelled(corpus.texts, [label == "OFF" for label in corpus.labels], 2)
    spec = member(name, dimension=8, units=8, batch_size=16, learning_rate=0.02, patience=2)
    probabilities = spec.fit(Lesson(examples, validation=examples)).predict_proba(corpus.texts)
    assert (probabilities.argmax(axis=1) == examples.targets.numbers).mean() > 0.9


@pytest.mark.parametrize("name", ["fasttext", "cnn"])
def test_pretrained_vectors_carry_over_to_rare_words(name, posts, tmp_path):
    """Two words that occur only in texts of both classes alike, and differ only in their vectors."""
    vectors = dict.fromkeys(("idiot", "moron", "clown", "dolt"), "3 0") | dict.fromkeys(
        ("lovely", "kind", "sunny", "nice"), "0 3"
    )
    path = tmp_path / "words.vec"
    path.write_text("8 2\n" + "".join(f"{word} {vector}\n" for word, vector in vectors.items()))
    corpus = posts(200)
    labels = [label == "OFF" for label in corpus.labels]
    examples = Examples.labelled([*corpus.texts, "dolt nice", "dolt nice"], [*labels, 0, 1], 2)
    trained = member(name, vectors=str(path), **({"dropout": 0} if name == "cnn" else {"epochs": 30})).fit(
        Lesson(examples)
    )
    rude, polite = trained.predict_proba(["you are a dolt", "you are a nice"])[:, 1]
    assert rude > polite + 0.3


def test_small_corpora_get_more_epochs():
    settings = EpochSettings(batch_size=32, epochs=1, min_steps=300, max_epochs=3)
    assert [settings.epochs_for(rows) for rows in (500, 4800, 10_000, 100_000)] == [3, 2, 1, 1]


def test_early_stopping_restores_the_best_epoch():
    confidence, state = [0.6, 0.9, 0.7, 0.8, 0.99], {}
    examples = Examples.labelled(["a"], [0], 2)
    stopping = EarlyStopping(
        EpochSettings(patience=2),
        Lesson(examples, validation=examples),
        validate=lambda: np.array([[confidence[state["epoch"]], 0.1]]),
        get_weights=lambda: dict(state),
        set_weights=state.update,
    )
    ran = []
    for epoch in stopping.epochs(5):
        ran.append(state.update(epoch=epoch) or epoch)
    assert (ran, state) == ([0, 1, 2, 3], {"epoch": 1})
