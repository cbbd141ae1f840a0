"""Several annotators' votes on a post: their majority, their shares, and how far they agree."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from brickbat.batching import grouped
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.label_sets import NO, UNKNOWN, YES, answers, label_set
from brickbat.errors import InputError
from brickbat.notes import Note, count_rows
from brickbat.tables.cells import shown


def gather_votes(corpus: Corpus, annotators: Sequence[str]) -> tuple[Corpus, list[int]]:
    """From a row for each vote to a row for each id, and the first row of each."""
    if blank := [row for row, it in enumerate(corpus.ids, 1) if not it]:
        raise InputError(f"{corpus.name}, row {blank[0]}: this vote has no id. Give it that of its post.")
    posts = grouped(range(len(corpus)), corpus.ids.__getitem__)
    if len(posts) == len(corpus) and len(set(corpus.texts)) < 0.9 * len(corpus):
        raise InputError(
            f"{corpus.name}: the ids number the votes, and not the posts. Name the column that has one value "
            "for each post with --id."
        )
    texts, votes, repeats = [], [], 0
    for rows in posts:
        found = {" ".join(corpus.texts[row].split()): corpus.texts[row] for row in rows}
        found.pop("", None)
        if len(found) > 1:
            raise InputError(
                f"{corpus.name}: the id {shown(corpus.ids[rows[0]])} is on different texts. "
                "Make them the same, or name the column that has one value for each post with --id."
            )
        texts.append(next(iter(found.values()), ""))
        cast = [row for row in rows if corpus.labels and corpus.labels[row]]
        latest = {annotators[row].strip().casefold() or row: corpus.labels[row] for row in cast}
        votes.append(tuple(latest.values()))
        repeats += len(cast) - len(latest)
    firsts = [rows[0] for rows in posts]
    notes = [Note(f"{corpus.name}: {count_rows(len(corpus))} of votes make {len(posts):,} posts.")]
    if repeats:
        notes.append(Note(f"{corpus.name}: left out {count_rows(repeats)} whose annotator voted again."))
    gathered = replace(corpus.take(firsts), texts=tuple(texts)).noting(*notes)
    return with_votes(gathered, votes) if corpus.labels else gathered, firsts


def with_votes(corpus: Corpus, votes: Sequence[Sequence[str]]) -> Corpus:
    """With the majority as each row's label, and the votes as its shares. A tie is no label."""
    cast = tuple(tuple(sorted(filter(None, own))) for own in votes)
    found = {own: _decide(own, corpus.names) for own in set(cast)}
    labels, shares = (tuple(found[own][part] for own in cast) for part in (0, 1))
    return replace(corpus, labels=labels, shares=shares, votes=cast)  # type: ignore[arg-type]


def _decide(votes: Sequence[str], names: Sequence[str]) -> tuple[str, dict[str, float]]:
    if not names:
        tally = Counter(votes)
        winners = _winners(tally)
        return winners[0] if len(winners) == 1 else "", {it: n / len(votes) for it, n in tally.items()}
    shares = {name: fmean(own) for name, own in _by_label(votes, names) if own}
    halves = (shares.get(name, 0.5) for name in names)
    return label_set(names, [YES if it > 0.5 else NO if it < 0.5 else UNKNOWN for it in halves]), shares


def _by_label(votes: Sequence[str], names: Sequence[str]) -> Iterator[tuple[str, tuple[int, ...]]]:
    for name, *own in zip(names, *(answers(vote, names) for vote in votes), strict=True):
        yield name, tuple(sorted(it for it in own if it != UNKNOWN))


def _winners(tally: Mapping[Any, int]) -> list[Any]:
    return [label for label, count in tally.items() if count == max(tally.values())]


@dataclass(frozen=True)
class Agreement:
    #: Krippendorff's, for nominal labels: 1 is full agreement, and 0 is chance.
    alpha: float
    #: Of one annotator against the majority of the others: the macro-F1, or the F1 of one of several labels.
    f1: float

    def __str__(self) -> str:
        return (
            f"Krippendorff's alpha is {self.alpha:.3f}, "
            f"and one annotator scores {self.f1:.3f} against the rest"
        )


def agreement(corpus: Corpus) -> dict[str, Agreement]:
    """For each of several labels, or else under "label". Empty where no post has two votes."""
    if corpus.exclusive:
        found = {"label": _agreement(Counter(corpus.votes))}
    else:
        by_label: dict[str, Counter[Any]] = {name: Counter() for name in corpus.names}
        for votes, posts in Counter(corpus.votes).items():
            for name, own in _by_label(votes, corpus.names):
                by_label[name][own] += posts
        found = {name: _agreement(patterns, YES) for name, patterns in by_label.items()}
    return {name: it for name, it in found.items() if it}


def _agreement(patterns: Mapping[Any, int], only: int | None = None) -> Agreement | None:
    """`patterns` counts the posts that got each set of votes."""
    given, disagreement = Counter[Any](), 0.0
    hits, involved = defaultdict[Any, float](float), defaultdict[Any, float](float)
    for votes, posts in patterns.items():
        if len(votes) < 2:
            continue
        tally = Counter(votes)
        disagreement += posts * (len(votes) ** 2 - sum(n**2 for n in tally.values())) / (len(votes) - 1)
        for vote, count in tally.items():
            given[vote] += posts * count
            involved[vote] += posts * count / len(votes)
            for gold in (winners := _winners(tally - Counter([vote]))):
                involved[gold] += (weight := posts * count / len(votes) / len(winners))
                hits[gold] += weight * (gold == vote)
    if len(given) < 2:
        return None
    expected = (given.total() ** 2 - sum(n**2 for n in given.values())) / (given.total() - 1)
    f1 = fmean(2 * hits[it] / involved[it] for it in (given if only is None else [only]))
    return Agreement(1 - disagreement / expected, f1)
