"""The most similar terms within a lexicon, by the cosine of their word vectors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from brickbat.balance.cache import cached
from brickbat.text.cleaning import clean
from brickbat.text.vectors import read_vectors, train_vectors, words

_CLEANING = ("entities", "lookalikes", "links", "mentions", "swear-words")
_TRAINED_SIZE = 64


def nearest_terms(
    terms: Sequence[str], top_k: int, texts: Sequence[str], vectors: Path | None
) -> dict[str, list[str]]:
    """Each term's `top_k` neighbours, by a file's vectors or else by vectors trained on `texts`."""
    source = (
        [str(vectors.resolve()), vectors.stat().st_size, vectors.stat().st_mtime_ns] if vectors else texts
    )
    return cached("lexicon", [terms, top_k, source], lambda: _nearest(terms, top_k, texts, vectors))


def _nearest(
    terms: Sequence[str], top_k: int, texts: Sequence[str], path: Path | None
) -> dict[str, list[str]]:
    from sklearn.neighbors import NearestNeighbors

    parts = {term: words(term) for term in terms}
    wanted = sorted({word for term in terms for word in parts[term]})
    if path:
        vectors = read_vectors(path, wanted)
    else:
        vectors = train_vectors([words(text) for text in clean(texts, _CLEANING)], wanted, _TRAINED_SIZE, 0)
    known = [term for term in terms if parts[term] and all(word in vectors for word in parts[term])]
    if len(known) < 2:
        return {}
    matrix = np.array(
        [np.mean([vectors[word] for word in parts[term]], axis=0) for term in known], dtype=float
    )
    search = NearestNeighbors(n_neighbors=min(top_k, len(known) - 1), metric="cosine").fit(matrix)
    # Asked about its own points, the search leaves each out of its neighbours.
    nearest = search.kneighbors(return_distance=False)
    return {term: [known[place] for place in places] for term, places in zip(known, nearest, strict=True)}
