"""Rows that would leak: those that match other rows, and those that a model has seen."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files
from itertools import compress

import numpy as np

from brickbat.arrays import Booleans, Hashes
from brickbat.corpora.corpus import Corpus

#: Pretrained models that learnt from labelled posts: a sample of those, and the encoder that they began as.
_PRETRAINED = {"unitary/toxic-bert": ("toxic-bert.seen.npy", "google-bert/bert-base-uncased")}
#: The sample is a quarter of the posts. Chance matches stay far below this share.
_SEEN_WHOLE_FROM = 1 / 20
#: A shorter post, such as "you idiot", is in every corpus.
_TELLING_LETTERS = 20


@dataclass(frozen=True)
class Barred:
    """What no training row may share with the rows that will be scored."""

    keys: frozenset[str] = frozenset()
    groups: frozenset[str] = frozenset()

    @classmethod
    def of(cls, corpus: Corpus | None) -> "Barred":
        return cls(frozenset(corpus.keys), frozenset(corpus.groups) - {""}) if corpus else cls()

    def __or__(self, other: "Barred") -> "Barred":
        return Barred(self.keys | other.keys, self.groups | other.groups)

    def matches(self, corpus: Corpus) -> Booleans:
        """Near-duplicates of the barred rows, rows of their groups, and near-duplicates of those."""
        keys = self.keys | set(compress(corpus.keys, (it in self.groups for it in corpus.groups)))
        return np.array([key in keys for key in corpus.keys], dtype=bool)

    def removed_from(self, corpus: Corpus) -> Corpus:
        return corpus.take(np.flatnonzero(~self.matches(corpus)).tolist())


def row_hashes(*corpora: Corpus) -> Hashes:
    """What a model keeps of its training rows and their groups. It can confirm a post, not show one."""
    groups = {f"group {it}" for corpus in corpora for it in corpus.groups if it}
    return np.unique(_hashes([*(key for corpus in corpora for key in corpus.keys if key), *groups]))


def _hashes(values: Iterable[str]) -> Hashes:
    digests = (hashlib.blake2b(it.encode(errors="replace"), digest_size=8).digest() for it in values)
    return np.frombuffer(b"".join(digests), dtype="<u8")


def seen_rows(hashes: Hashes, corpus: Corpus) -> Booleans:
    seen = np.isin(_hashes(corpus.keys), hashes)
    return seen | np.isin(_hashes(f"group {it}" for it in corpus.groups), hashes) if corpus.groups else seen


def seen_in_pretraining(model: object, corpus: Corpus) -> Booleans:
    """The rows that a pretrained model has learnt. All of them, where too many match for chance."""
    if not (known := _PRETRAINED.get(str(model).lower())):
        return np.zeros(len(corpus), dtype=bool)
    with (files("brickbat._members") / known[0]).open("rb") as file:
        seen = seen_rows(np.load(file), corpus)
    telling = sum(len(key) >= _TELLING_LETTERS for key in compress(corpus.keys, seen))
    return np.ones_like(seen) if telling > _SEEN_WHOLE_FROM * len(corpus) else seen


def plain_encoder(model: str) -> str:
    return _PRETRAINED[model.lower()][1]
