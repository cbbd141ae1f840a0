"""Word vectors, trained on the spot or read from a file, and the tokens that they stand for."""

from collections.abc import Collection, Sequence

import numpy as np

from brickbat.text.tokens import words
from brickbat.text.vector_files import Vectors, read_vectors, vector_size

__all__ = ["read_vectors", "train_vectors", "vector_size", "words"]

_BUCKETS = 20_000
# A word costs time for each of its subwords, and anything longer is keyboard noise.
_LONGEST_WORD = 40


def train_vectors(
    sentences: Sequence[Sequence[str]], wanted: Collection[str], size: int, seed: int
) -> Vectors:
    """Skip-gram fastText vectors. Subwords give one to every wanted word, even if no sentence has it."""
    from gensim.models import FastText

    corpus = [[word[:_LONGEST_WORD] for word in sentence] for sentence in sentences if sentence] or [["."]]
    model = FastText(
        corpus,
        vector_size=size,
        sg=1,
        window=3,
        negative=3,
        alpha=0.05,
        epochs=3,
        min_count=1,
        min_n=3,
        max_n=4,
        bucket=_BUCKETS,
        workers=1,
        seed=seed % 2**32,
    )
    return {word: np.array(model.wv[word[:_LONGEST_WORD]], dtype=np.float32) for word in wanted}
