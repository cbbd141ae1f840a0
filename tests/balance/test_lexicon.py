import os
import subprocess
import sys

import pytest

from brickbat.errors import InputError

# By cosine, idiot and moron are each other's nearest, as are shit and "dog dirt". By distance they are not.
VECTORS = "5 2\nidiot 1 0\nmoron 9 1\nshit 0.2 1\ndog 0 8\ndirt 0 9\n"


@pytest.fixture
def method(tmp_path):
    (tmp_path / "terms.txt").write_text("idiot\nmoron\nshit\ndog dirt\nclown\n")
    return f"lexicon:lexicons={tmp_path / 'terms.txt'}"


@pytest.fixture
def vectors(tmp_path):
    (tmp_path / "words.vec").write_text(VECTORS)
    return tmp_path / "words.vec"


def test_terms_give_way_to_their_nearest_neighbours(grow, method, vectors):
    posts = ["@idiot what an IDIOT!", "total dog dirt", "this sh*t again", "a clown", "idiotic"]
    added, report = grow(f"{method}:top-k=1:ratio=1", posts, majority=9, vectors=vectors)
    assert added == ["@idiot what an MORON!", "this dog dirt again", "total shit"]
    assert report["lexicon: skipped, no word to replace"] == 2
    assert report["lexicon: short of the target"] == 1


def test_the_share_counts_lexicon_terms_only(grow, method, vectors):
    added, _ = grow(f"{method}:top-k=1:share=0.5", ["you idiot, " * 4], vectors=vectors)
    assert [text.count("moron") for text in added] == [2]


def test_oversample_adds_what_the_lexicon_could_not(grow, method, vectors):
    added, report = grow(f"oversample,{method}", ["no abuse here", "nor here"], vectors=vectors)
    assert (len(added), report["lexicon: added"], report["oversample: added"]) == (2, 0, 2)


def test_trained_vectors_give_the_same_rows_in_any_process(grow, method, tmp_path):
    posts = ["you idiot", "a moron and a clown"]
    added, _ = grow(f"{method}:ratio=2:top-k=3", posts)
    code = f"""
from brickbat.balance.plan import Balance
from brickbat.balance.rebalancing import Resources, rebalance
from brickbat.corpora.targets import Examples
rows = Examples.labelled((*(f"calm post {{n}}" for n in range(12)), *{posts}), (0,) * 12 + (1, 1), 2)
result, _ = rebalance(rows, Balance.parse({method!r} + ":ratio=2:top-k=3"), Resources(), seed=0)
print(sorted(result.of_class(1)))
"""
    environment = os.environ | {"PYTHONHASHSEED": "7", "BRICKBAT_CACHE": str(tmp_path / "cold")}
    other = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert len(added) == 4
    assert other.stdout.strip() == str(sorted(added + posts))


def test_the_catalogues_lexicons_are_the_default(grow, corpora):
    added, _ = grow("lexicon", ["you fucking idiot", "what a bitch"])
    assert len(added) == 2


def test_what_cannot_work_is_refused(grow, method, tmp_path):
    with pytest.raises(InputError, match="brickbat data fetch"):
        grow("lexicon", ["idiot"])
    with pytest.raises(InputError, match="are English"):
        grow("lexicon", ["Idiot"], language="de")
    with pytest.raises(InputError, match="cannot read word vectors"):
        grow(method, ["idiot"], vectors=tmp_path / "absent.vec")
