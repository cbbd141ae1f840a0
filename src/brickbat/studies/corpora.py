"""A study's data: corpora that may be absent, small samples of them, and word vectors."""

from collections.abc import Callable, Collection, Iterable
from importlib.metadata import version
from pathlib import Path
from random import Random
from typing import TypeVar

import numpy as np

from brickbat.cache import Cache, filling, is_whole
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.loading import load_corpus, load_data, load_test
from brickbat.errors import InputError
from brickbat.inference.cascade import Model
from brickbat.inference.prediction import predict_texts
from brickbat.notes import Caveat, Note, tell
from brickbat.text.cleaning import clean
from brickbat.text.vectors import train_vectors
from brickbat.text.words import words
from brickbat.training.task import Task

_FEWEST_OF_A_CLASS = 8
_Loaded = TypeVar("_Loaded")


def present_corpora(names: Iterable[str], rows: int | None = None) -> list[Corpus]:
    """The named corpora, or about `rows` of each, less those that cannot be read, which it names."""
    return [sample(it, rows) for it in _present(load_corpus, names).values()]


def present_tests(names: Iterable[str], rows: int | None = None) -> list[Corpus]:
    """As `present_corpora`, for rows to predict. They need no labels."""
    return [sample(it, rows) for it in _present(load_test, names).values()]


def _present(load: Callable[[str], _Loaded], names: Iterable[str]) -> dict[str, _Loaded]:
    found = {}
    for name in names:
        try:
            found[name] = load(name)
        except InputError as error:
            tell(Caveat(f"Skipping {name}. {error}"))
    return found


def present_tasks(names: Iterable[str], rows: int | None = None) -> dict[str, Task]:
    """As `present_corpora`, each with its own test set, or else with a fifth of its rows split off."""
    names, tasks = list(names), {}
    for name, data in _present(load_data, names).items():
        corpus = sample(data.training, rows)
        tasks[name] = Task.of(corpus, sample(data.test, rows)) if data.test else split_off_test(corpus)
    if not tasks:
        raise InputError(
            f"This study needs one of {', '.join(names)}. `brickbat data list` says where each is."
        )
    return tasks


def sample(corpus: Corpus, rows: int | None) -> Corpus:
    """About `rows` rows, always the same ones, with a few of every class."""
    if rows is None or rows >= len(corpus):
        return corpus
    labels, kept = corpus.labels or ("",) * len(corpus), []
    for label in sorted(set(labels)):
        own = [row for row, it in enumerate(labels) if it == label]
        wanted = max(_FEWEST_OF_A_CLASS, rows * len(own) // len(corpus))
        kept += Random(0).sample(own, min(wanted, len(own)))
    return corpus.take(sorted(kept))


def split_off_test(corpus: Corpus) -> Task:
    """A stratified fifth becomes the test set. Near-duplicates and groups stay on one side."""
    tested = Task.of(corpus).folds(5, seed=0) == 0
    return Task.of(corpus.take(np.flatnonzero(~tested)), corpus.take(np.flatnonzero(tested)))


def word_vectors(sources: Iterable[Corpus], tasks: Collection[Task], size: int = 50) -> Path:
    """A .vec file in the cache, for the tasks' training words, learnt from `sources` less the tasks' rows."""

    def sentences(texts: Iterable[str]) -> list[list[str]]:
        return [words(text) for text in clean(list(texts), ["kovacs"])]

    barred = {key for task in tasks for key in (*task.corpus.keys, *task.barred.keys)}
    texts = [text for it in sources for text, key in zip(it.texts, it.keys, strict=True) if key not in barred]
    own = sentences(text for task in tasks for text in task.corpus.texts)
    wanted = sorted({word for sentence in own for word in sentence})
    entry = Cache("vectors").path([texts, wanted, size, version("gensim")])
    if not is_whole(entry):
        tell(Note(f"Training word vectors on {len(texts):,} texts."))
        vectors = train_vectors(sentences(texts), wanted, size, seed=0)
        lines = (f"{word} {' '.join(f'{it:.4f}' for it in vectors[word])}\n" for word in wanted)
        with filling(entry) as draft:
            (draft / "words.vec").write_text(f"{len(wanted)} {size}\n{''.join(lines)}", encoding="utf-8")
    return entry / "words.vec"


def predict(model: Model, corpus: Corpus) -> list[str]:
    """Each row's `prediction`."""
    return predict_texts(model, corpus.texts).named(model.labels)
