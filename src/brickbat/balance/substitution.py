"""Augmenting by swapping some of a text's words, as both mask-fill and lexicon do."""

from collections.abc import Callable, Sequence
from itertools import cycle, islice
from typing import NamedTuple

from brickbat.balance.rebalancing import Assignment, Sieve
from brickbat.corpora.targets import Examples
from brickbat.text.characters import make_harmless
from brickbat.text.spans import Span, replace_spans

_ROUNDS = 4  # Later rounds make up for the texts that were dropped.


class Gaps(NamedTuple):
    """A text and the spans to replace in it."""

    text: str
    spans: list[Span]


Candidates = list[list[str]]
"""The replacements to choose from, for each span of one text."""


def substitute(
    assignment: Assignment,
    replaceable: Callable[[str], list[Span]],
    suggest: Callable[[Sequence[Gaps]], list[Candidates]],
) -> Examples:
    """Grow short classes with copies in which `share` of the replaceable spans, at least one, is swapped."""
    sieve, random = Sieve(assignment), assignment.random
    sources = {}
    for label in sieve.missing:
        found = [
            Gaps(text, replaceable(text)) for text in map(make_harmless, assignment.originals.of_class(label))
        ]
        usable = [source for source in found if source.spans]
        assignment.tally["skipped, no word to replace"] += len(found) - len(usable)
        # Taking turns uses every row once before any is used twice.
        sources[label] = cycle(random.sample(usable, len(usable)))

    for _ in range(_ROUNDS):
        labels, drawn = [], []
        for label, missing in sieve.missing.items():
            for text, spans in islice(sources[label], missing):
                count = max(1, round(assignment.settings["share"] * len(spans)))
                labels.append(label)
                drawn.append(Gaps(text, sorted(random.sample(spans, count))))
        if not drawn:
            break
        for label, (text, spans), candidates in zip(labels, drawn, suggest(drawn), strict=True):
            chosen = [
                random.choice(options or [text[start:end]])
                for (start, end), options in zip(spans, candidates, strict=True)
            ]
            sieve.offer(replace_spans(text, spans, chosen), text, label)
    return sieve.finish()
