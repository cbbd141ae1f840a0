"""AbusiveLexiconAug (Zhang et al., section 4): abusive terms give way to their neighbours in a lexicon."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from brickbat.balance.rebalancing import Assignment, Resources
from brickbat.balance.substitution import Candidates, Gaps, substitute
from brickbat.cache import Cache
from brickbat.corpora.lexicons import lexicon_names, load_lexicon, present_lexicons
from brickbat.corpora.targets import Examples
from brickbat.errors import InputError
from brickbat.storage import content_of
from brickbat.text.cleaning import clean
from brickbat.text.spans import Span, word_spans
from brickbat.text.swearing import unmask_swear_words
from brickbat.text.vectors import read_vectors, train_vectors, vector_size
from brickbat.text.words import words

_LONGEST_TERM = 4  # Words.
_OWN_FILE = "name a file of terms, as in --balance lexicon:lexicons=terms.txt"


def check_lexicons(settings: Mapping[str, Any], resources: Resources) -> None:
    _terms(settings, resources)
    if resources.vectors:
        vector_size(resources.vectors)


def swap_abusive_terms(assignment: Assignment) -> Examples:
    terms = _terms(assignment.settings, assignment.resources)
    neighbours = cache(
        lambda: nearest_terms(
            sorted(terms),
            assignment.settings["top-k"],
            assignment.originals.texts,
            assignment.resources.vectors,
        )
    )

    def replaceable(text: str) -> list[Span]:
        return [span for span in _term_spans(text, terms) if neighbours().get(_plain(text[slice(*span)]))]

    def suggest(texts: Sequence[Gaps]) -> list[Candidates]:
        return [[neighbours()[_plain(text[start:end])] for start, end in spans] for text, spans in texts]

    return substitute(assignment, replaceable, suggest)


def _terms(settings: Mapping[str, Any], resources: Resources) -> set[str]:
    if settings["lexicons"]:
        names = settings["lexicons"].split("+")
    elif resources.language != "en":
        raise InputError(f'The catalogue\'s lexicons are English. For "{resources.language}", {_OWN_FILE}.')
    elif not (names := present_lexicons()):
        raise InputError(
            "--balance lexicon found no lexicon. Fetch one with `brickbat data fetch NAME` "
            f"({', '.join(lexicon_names())}), or {_OWN_FILE}."
        )
    terms = {_plain(term) for name in names for term in load_lexicon(name)} - {""}
    if len(terms) < 2:
        raise InputError(f"{', '.join(names)}: --balance lexicon needs two terms or more, one a line.")
    return terms


def _plain(term: str) -> str:
    return " ".join(unmask_swear_words(term).lower().replace("’", "'").split())


def _term_spans(text: str, terms: set[str]) -> list[Span]:
    """Where the lexicon's terms are, the longest first where they overlap."""
    spans = word_spans(text)
    found: list[Span] = []
    for first, (start, _) in enumerate(spans):
        if found and start < found[-1][1]:
            continue
        ends = [end for _, end in spans[first : first + _LONGEST_TERM] if _plain(text[start:end]) in terms]
        if ends:
            found.append((start, ends[-1]))
    return found


_CLEANING = ("entities", "lookalikes", "links", "mentions", "swear-words")
_TRAINED_SIZE = 64


def nearest_terms(
    terms: Sequence[str], top_k: int, texts: Sequence[str], vectors: Path | None
) -> dict[str, list[str]]:
    """Each term's `top_k` neighbours, by a file's vectors or else by vectors trained on `texts`."""
    key = [terms, top_k, content_of(vectors) if vectors else texts, version("gensim")]
    return Cache("lexicon").value(key, lambda: _nearest(terms, top_k, texts, vectors))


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
