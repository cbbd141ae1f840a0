import bz2
import gzip
import lzma
import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brickbat.errors import InputError
from brickbat.text import vectors as vector_files
from brickbat.text.vectors import read_vectors, train_vectors, vector_size
from brickbat.text.words import words

GLOVE = "Cat 9 9\ncat 1 2 \n. . . 7 7\nParis 3 4\nPARIS 8 8\ndog 0 0\nёж 5 6\n".encode()
WORD2VEC = b"7 2\n" + GLOVE
WANTED = {"cat", "paris", "ёж", "absent", "."}
EXPECTED = {"cat": [1, 2], "paris": [3, 4], "ёж": [5, 6]}
SENTENCES = [["the", "cat", "sat"], [], ["the", "dog", "ran"]] * 200


def as_lists(vectors):
    return {word: vector.tolist() for word, vector in vectors.items()}


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("@USER Don’t f**k up, #Team_1!? Well…", "@user don't f**k up team 1 ! ? well ..."),
        ("Привет😂😂 a@b 👩🏽\u200d💻", "привет 😂 😂 a b 👩🏽\u200d💻"),
        ("ok你好！तुम कौन", "ok 你 好 ! तुम कौन"),
        ("می\u200cروم", "می\u200cروم"),
        ("__label__1 </s>", "label 1 s"),
        (" \0", ""),
    ],
)
def test_words(text, tokens):
    assert words(text) == tokens.split()


@given(st.text("aZ1@_'*.!#- "))
def test_ascii_is_split_alike_beside_other_scripts(text):
    assert words(f"{text} я") == [*words(text), "я"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.vec", WORD2VEC),
        ("glove.txt", GLOVE.replace(b"\n", b"\r\n")),
        ("a.vec.gz", gzip.compress(WORD2VEC, mtime=0)),
        ("a.vec.bz2", bz2.compress(WORD2VEC)),
        ("a.txt.xz", lzma.compress(GLOVE)),
    ],
    ids=["vec", "glove", "gz", "bz2", "xz"],
)
def test_reads_text_formats(tmp_path, name, content):
    path = tmp_path / name
    path.write_bytes(content)
    assert vector_size(path) == 2
    assert as_lists(read_vectors(path, WANTED)) == EXPECTED
    assert read_vectors(path, ["absent"]) == {}


def test_reads_a_zip_of_one_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.vec.zip", "w") as archive:
        archive.writestr("a.vec", WORD2VEC)
    assert as_lists(read_vectors(tmp_path / "a.vec.zip", WANTED)) == EXPECTED


def test_reads_binary_formats(tmp_path):
    from gensim.models.fasttext import FastText, save_facebook_model

    model = FastText(SENTENCES, vector_size=4, bucket=50, workers=1)
    model.wv.save_word2vec_format(str(tmp_path / "word2vec.bin"), binary=True)
    save_facebook_model(model, str(tmp_path / "fasttext.bin"))
    for name, known in [("word2vec.bin", ["cat"]), ("fasttext.bin", ["cat", "cats"])]:
        vectors = read_vectors(tmp_path / name, ["cat", "cats"])
        assert vector_size(tmp_path / name) == 4
        assert list(vectors) == known
        assert vectors["cat"] == pytest.approx(model.wv["cat"])

        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:60])
        with pytest.raises(InputError, match="cannot read word vectors"):
            read_vectors(tmp_path / name, ["cat"])


def test_cache_is_used_rebuilt_and_never_stale(tmp_path, empty_cache, monkeypatch):
    path = tmp_path / "a.vec"
    path.write_bytes(WORD2VEC)
    read_vectors(path, WANTED)
    with monkeypatch.context() as patch:
        patch.delattr(vector_files, "_read_text")
        assert as_lists(read_vectors(path, WANTED)) == EXPECTED

    [entry] = (empty_cache / "vectors").iterdir()
    entry.write_bytes(entry.read_bytes()[:100])
    assert as_lists(read_vectors(path, WANTED)) == EXPECTED

    path.write_bytes(b"cat 7 8\n")
    assert as_lists(read_vectors(path, WANTED)) == {"cat": [7, 8]}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.vec", None, "No such file"),
        ("empty.vec", b"", "line 1 is not a word"),
        ("posts.txt", b"some plain prose\n", "line 1 is not a word"),
        ("ragged.txt", b"dog 1 2\ncat 1\n", "line 2 is not a word"),
        ("nan.txt", b"dog 1 2\ncat 1 nan\n", "line 2 is not a word"),
        ("short.vec", b"3 2\ncat 1 2\n", "cut short, with 1 of 3 words"),
        ("plain.vec.gz", WORD2VEC, "Not a gzipped file"),
        ("noise.bin", b"\x01\x02\x03", "neither a word2vec nor a fastText header"),
    ],
)
def test_bad_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}.*Give a whole"):
        read_vectors(tmp_path / name, WANTED)


@pytest.mark.parametrize("sentences", [SENTENCES, [], [[]]], ids=["some", "none", "blank"])
def test_training_gives_every_wanted_word_a_vector(sentences):
    vectors = train_vectors(sentences, ["cat", "unseen", "😂"], size=8, seed=0)
    assert list(vectors) == ["cat", "unseen", "😂"]
    assert all(row.shape == (8,) and row.dtype == np.float32 and row.any() for row in vectors.values())


def test_a_seed_repeats_training_in_another_process():
    script = (
        "from brickbat.text.vectors import train_vectors;"
        f"print(train_vectors({SENTENCES[:3]} * 200, ['cat'], 8, 1)['cat'].tolist())"
    )
    environment = os.environ | {"PYTHONHASHSEED": "123"}
    elsewhere = subprocess.check_output([sys.executable, "-c", script], text=True, env=environment).strip()
    first, second = (str(train_vectors(SENTENCES, ["cat"], 8, seed)["cat"].tolist()) for seed in (1, 2))
    assert elsewhere == first != second
