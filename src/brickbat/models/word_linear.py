"""Logistic regression on single words: the fastest member, made to be an export's student."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from itertools import repeat
from pathlib import Path

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from brickbat.arrays import Floats, Integers, softmax
from brickbat.models.logistic import fit_logistic
from brickbat.models.member import Lesson, Member, Settings
from brickbat.storage import read_json, write_json
from brickbat.text.characters import UNSPACED_SCRIPTS

# Cleaning removes NULs, so one can mark where each text starts.
_START = b"\0"
_BREAKS = re.sub("[!?*]", "", string.punctuation).encode() + bytes(range(1, 32))
_ASCII = bytes.maketrans(
    string.ascii_uppercase.encode() + _BREAKS, string.ascii_lowercase.encode() + b" " * len(_BREAKS)
)
# Symbols, emoji, and the characters of scripts without spaces are words by themselves.
_LONE = re.compile(rf"([\u2000-\u2bff\u3000-\u303f\ufe0f\U0001f000-\U0001faff{UNSPACED_SCRIPTS}])")


def _words(texts: Sequence[str]) -> list[bytes]:
    """All the texts' words in one list. A few passes over one buffer beat any pass over each text."""
    spaced = [
        text if text.isascii() else " ".join(_LONE.split(text)).lower().replace("\xa0", " ") for text in texts
    ]
    buffer = " \0 ".join(["", *spaced]).encode().translate(_ASCII)
    return buffer.replace(b"!", b" ! ").replace(b"?", b" ? ").split()


class WordLinearSettings(Settings):
    #: The inverse of the regularisation strength.
    c: PositiveFloat = 4.0
    vocabulary: PositiveInt = 100_000


class WordLinear(Member[WordLinearSettings]):
    schema = WordLinearSettings
    libraries = ("scikit-learn",)
    cost = 0.5

    def _use_vocabulary(self, vocabulary: Sequence[bytes]) -> None:
        self._numbers = {word: number for number, word in enumerate(vocabulary)}

    def _look_up(self, words: Sequence[bytes]) -> tuple[Integers, Integers]:
        """Each word's number, and where each text starts. The start mark is 0, and an unknown word last."""
        numbers = np.fromiter(map(self._numbers.get, words, repeat(len(self._numbers))), np.int64, len(words))
        return numbers, np.flatnonzero(numbers == 0)

    def fit(self, lesson: Lesson) -> None:
        from scipy import sparse

        words = _words(lesson.examples.texts)
        commonest = Counter(words).most_common(self.settings.vocabulary)
        self._use_vocabulary([_START, *(word for word, count in commonest if count > 1 and word != _START)])
        numbers, starts = self._look_up(words)
        shape = (len(starts), len(self._numbers) + 1)
        counts = sparse.csr_array((np.ones(len(numbers)), numbers, [*starts, len(numbers)]), shape, copy=True)
        counts.sum_duplicates()
        idf = 1 + np.log((1 + shape[0]) / (1 + np.bincount(counts.indices, minlength=shape[1])))
        features = sparse.diags_array((counts @ idf**2) ** -0.5) @ counts @ sparse.diags_array(idf)
        weights, self._intercepts = fit_logistic(features.tocsr(), lesson.weighted_targets(), self.settings.c)
        # A word's share of each logit, and last its share of the text's squared length.
        self._table = np.vstack([weights.T * idf, idf**2])

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        numbers, starts = self._look_up(_words(texts))
        sums = np.add.reduceat(self._table.take(numbers, axis=1), starts, axis=1)
        return softmax((sums[:-1] / np.sqrt(sums[-1])).T + self._intercepts)

    def save(self, folder: Path) -> None:
        write_json(folder / "words.json", [word.decode() for word in self._numbers])
        np.savez(folder / "weights.npz", table=self._table, intercepts=self._intercepts)

    def load(self, folder: Path) -> None:
        self._use_vocabulary([word.encode() for word in read_json(folder / "words.json")])
        with np.load(folder / "weights.npz") as stored:
            self._table, self._intercepts = stored["table"], stored["intercepts"]
