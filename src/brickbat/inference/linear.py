"""Logistic regressions: on word and character n-grams, and, for the most speed, on single words."""

import re
import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise, repeat
from pathlib import Path
from typing import Any, Self

import numpy as np

from brickbat.arrays import Floats, Integers, softmax
from brickbat.inference.predictor import Predictor
from brickbat.storage import read_json, write_json
from brickbat.text.characters import UNSPACED_SCRIPTS
from brickbat.text.words import words


def ngram_terms(text: str, longest: int) -> list[str]:
    tokens = words(text)
    pieces = chain.from_iterable(_character_ngrams(token, longest) for token in tokens)
    # The leading marks keep a word apart from the character n-gram that spells it.
    return ["\n", *(f"\t{token}" for token in tokens), *map("\t".join, pairwise(tokens)), *pieces]


@lru_cache(maxsize=50_000)
def _character_ngrams(word: str, longest: int) -> tuple[str, ...]:
    padded = f" {word[:40]} "
    return tuple(padded[i : i + n] for n in range(2, longest + 1) for i in range(len(padded) - n + 1))


def term_weights(rows: Integers, counts: Floats, scales: Floats) -> Floats:
    """Sublinear term frequencies, scaled and then brought to unit length in each row."""
    values = (1 + np.log(counts)) * scales
    return np.asarray(values * (1 / np.sqrt(np.bincount(rows, values**2) + 1e-12))[rows])


@dataclass(frozen=True)
class NgramModel(Predictor):
    vocabulary: dict[str, int]
    longest: int
    scales: Floats
    weights: Floats
    intercepts: Floats

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        found = [
            [it for it in map(self.vocabulary.get, ngram_terms(text, self.longest)) if it is not None]
            for text in texts
        ]
        cells = np.repeat(np.arange(len(texts)) * len(self.scales), list(map(len, found)))
        cells, counts = np.unique(
            cells + np.fromiter(chain.from_iterable(found), np.int64), return_counts=True
        )
        rows, columns = np.divmod(cells, len(self.scales))
        values = term_weights(rows, counts.astype(float), self.scales[columns])
        logits = [np.bincount(rows, values * own[columns], len(texts)) for own in self.weights.T]
        return softmax(np.transpose(logits) + self.intercepts)

    def save(self, folder: Path) -> None:
        write_json(folder / "terms.json", sorted(self.vocabulary, key=self.vocabulary.__getitem__))
        np.savez(folder / "weights.npz", scales=self.scales, weights=self.weights, intercepts=self.intercepts)

    @classmethod
    def load(cls, folder: Path, settings: Mapping[str, Any], classes: int) -> Self:
        vocabulary = {term: column for column, term in enumerate(read_json(folder / "terms.json"))}
        with np.load(folder / "weights.npz") as stored:
            return cls(vocabulary, settings["characters"], **stored)


# Cleaning removes NULs, so one can mark where each text starts.
START = b"\0"

_BREAKS = re.sub("[!?*]", "", string.punctuation).encode() + bytes(range(1, 32))

_ASCII = bytes.maketrans(
    string.ascii_uppercase.encode() + _BREAKS, string.ascii_lowercase.encode() + b" " * len(_BREAKS)
)

# Symbols, emoji, and the characters of scripts without spaces are words by themselves.
_LONE = re.compile(rf"([\u2000-\u2bff\u3000-\u303f\ufe0f\U0001f000-\U0001faff{UNSPACED_SCRIPTS}])")


def all_words(texts: Sequence[str]) -> list[bytes]:
    """All the texts' words in one list. A few passes over one buffer beat any pass over each text."""
    spaced = [
        text if text.isascii() else " ".join(_LONE.split(text)).lower().replace("\xa0", " ") for text in texts
    ]
    buffer = " \0 ".join(["", *spaced]).encode().translate(_ASCII)
    return buffer.replace(b"!", b" ! ").replace(b"?", b" ? ").split()


def look_up(vocabulary: Mapping[bytes, int], found: Sequence[bytes]) -> tuple[Integers, Integers]:
    """Each word's number, and where each text starts. The start mark is 0, and an unknown word last."""
    numbers = np.fromiter(map(vocabulary.get, found, repeat(len(vocabulary))), np.int64, len(found))
    return numbers, np.flatnonzero(numbers == 0)


@dataclass(frozen=True)
class WordModel(Predictor):
    vocabulary: dict[bytes, int]
    #: Each word's share of each logit, and last its share of the text's squared length.
    table: Floats
    intercepts: Floats

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        numbers, starts = look_up(self.vocabulary, all_words(texts))
        sums = np.add.reduceat(self.table.take(numbers, axis=1), starts, axis=1)
        return softmax((sums[:-1] / np.sqrt(sums[-1])).T + self.intercepts)

    def save(self, folder: Path) -> None:
        write_json(folder / "words.json", [word.decode() for word in self.vocabulary])
        np.savez(folder / "weights.npz", table=self.table, intercepts=self.intercepts)

    @classmethod
    def load(cls, folder: Path, settings: Mapping[str, Any], classes: int) -> Self:
        vocabulary = {word.encode(): number for number, word in enumerate(read_json(folder / "words.json"))}
        with np.load(folder / "weights.npz") as stored:
            return cls(vocabulary, **stored)
