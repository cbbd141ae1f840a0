"""AbusiveLexiconAug (Zhang et al., section 4): abusive terms give way to their neighbours in a lexicon."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from brickbat.balance.neighbours import nearest_terms
from brickbat.balance.rows import Resources, Rows
from brickbat.balance.spans import Span, word_spans
from brickbat.balance.substitution import Candidates, Gaps, substitute
from brickbat.balance.task import Task
from brickbat.data_sources.lexicons import lexicon_names, load_lexicon, present_lexicons
from brickbat.errors import InputError
from brickbat.text.swearing import unmask_swear_words
from brickbat.text.vectors import vector_size

_LONGEST_TERM = 4  # Words.
_OWN_FILE = "name a file of terms, as in --balance lexicon:lexicons=terms.txt"


def check_lexicons(settings: Mapping[str, Any], resources: Resources) -> None:
    _terms(settings, resources)
    if resources.vectors:
        vector_size(resources.vectors)


def swap_abusive_terms(task: Task) -> Rows:
    terms = _terms(task.settings, task.resources)
    neighbours = cache(
        lambda: nearest_terms(
            sorted(terms), task.settings["top-k"], task.originals.texts, task.resources.vectors
        )
    )

    def replaceable(text: str) -> list[Span]:
        return [span for span in _term_spans(text, terms) if neighbours().get(_plain(text[slice(*span)]))]

    def suggest(texts: Sequence[Gaps]) -> list[Candidates]:
        return [[neighbours()[_plain(text[start:end])] for start, end in spans] for text, spans in texts]

    return substitute(task, replaceable, suggest)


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
