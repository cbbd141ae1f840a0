"""The single checks of the data audit. Each takes corpora and yields what it finds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from brickbat.data_sources.corpus import Corpus
from brickbat.data_sources.file_corpus import count_rows
from brickbat.data_sources.labels import label_key
from brickbat.text.keys import duplicate_keys

#: About 500 tokens, the most that BERT and RoBERTa take at once.
LONG_TEXT_CHARACTERS = 2_000
IMBALANCED_FROM = 3.0
_EXAMPLES = 5


@dataclass(frozen=True)
class Finding:
    kind: str
    level: Literal["note", "warning"]
    corpus: str
    #: How many rows it concerns.
    rows: int
    message: str
    #: The first few of those rows. Texts are never quoted: they may be abusive.
    ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class Audited:
    """A corpus with the duplicate keys that several checks share."""

    corpus: Corpus

    @cached_property
    def keys(self) -> list[str]:
        return duplicate_keys(self.corpus.texts)


def imbalance_ratio(corpus: Corpus) -> float | None:
    """The largest class's size over the smallest's."""
    counts = corpus.counts().values()
    return max(counts) / min(counts) if counts else None


def class_sizes(corpus: Corpus, folds: int) -> Iterator[Finding]:
    counts = corpus.counts()
    if not counts:
        message = "Has no labels, so it can be predicted but not trained on. If it has some, give --label."
        yield Finding("no-labels", "warning", corpus.name, len(corpus), message)
    if len(counts) == 1:
        message = f"Every row is labelled {corpus.labels[0]}. Training needs two classes or more."
        yield Finding("one-class", "warning", corpus.name, len(corpus), message)
    for label, count in counts.items():
        if count < folds:
            rows = [row for row, it in enumerate(corpus.labels) if it == label]
            message = (
                f"of {label} cannot fill {folds} folds. Add rows, merge or drop the class, or lower --folds."
            )
            yield from _about("small-class", "warning", corpus, rows, message)
    if (ratio := imbalance_ratio(corpus) or 0) >= IMBALANCED_FROM:
        message = (
            f"The largest class is {ratio:.1f} times the smallest. Read macro-F1, and consider --balance."
        )
        yield Finding("imbalance", "note", corpus.name, min(counts.values()), message)


def blank_rows(corpus: Corpus, fate: str) -> Iterator[Finding]:
    empty = [row for row, text in enumerate(corpus.texts) if not text.strip()]
    yield from _about("empty-texts", "warning", corpus, empty, f"without a text, {fate}.")
    if any(corpus.labels):
        unlabelled = [row for row, label in enumerate(corpus.labels) if not label]
        yield from _about("missing-labels", "warning", corpus, unlabelled, f"without a label, {fate}.")


def long_texts(corpus: Corpus) -> Iterator[Finding]:
    rows = [row for row, text in enumerate(corpus.texts) if len(text) > LONG_TEXT_CHARACTERS]
    longest = max((len(corpus.texts[row]) for row in rows), default=0)
    message = f"of over {LONG_TEXT_CHARACTERS:,} characters (the longest has {longest:,})."
    yield from _about("long-texts", "note", corpus, rows, message)


def duplicates(audited: Audited) -> Iterator[Finding]:
    corpus, keys = audited.corpus, audited.keys
    first: dict[str, int] = {}
    repeats = [row for row, key in enumerate(keys) if first.setdefault(key, row) != row]
    exact = len(corpus) - len(set(corpus.texts))
    message = f"repeating an earlier text, {exact:,} of them exactly. Copies always share a fold."
    yield from _about("duplicates", "note", corpus, repeats, message)
    if corpus.labels:
        disputed = {keys[row] for row in repeats if corpus.labels[row] != corpus.labels[first[keys[row]]]}
        rows = [row for row, key in enumerate(keys) if key in disputed]
        message = f"whose text also occurs with another label ({len(disputed):,} different). Review them."
        yield from _about("conflicting-labels", "warning", corpus, rows, message)


def overlap(audited: Audited, other: Audited, consequence: str, same_labels: bool) -> Iterator[Finding]:
    """The rows of `audited` that are in `other` too. With `same_labels`, the labels are compared."""
    corpus, theirs = audited.corpus, set(other.keys)
    rows = [row for row, key in enumerate(audited.keys) if key in theirs and corpus.texts[row].strip()]
    message = f"({len(rows) / max(len(corpus), 1):.1%}) also in {other.corpus.name}"
    if rows and same_labels and corpus.labels and other.corpus.labels:
        labelled = set(zip(other.keys, other.corpus.labels, strict=True))
        differing = sum((audited.keys[row], corpus.labels[row]) not in labelled for row in rows)
        message += f", {differing:,} of them with another label there" if differing else ""
    yield from _about("overlap", "warning", corpus, rows, f"{message}. {consequence}")


def unknown_labels(test: Corpus, training: Corpus) -> Iterator[Finding]:
    known = set(map(label_key, training.counts()))
    unknown = [label for label in test.counts() if known and label_key(label) not in known]
    rows = [row for row, label in enumerate(test.labels) if label in unknown]
    message = f"labelled {' or '.join(unknown)}, which {training.name} never is. Relabel them."
    yield from _about("unknown-labels", "warning", test, rows, message)


def _about(
    kind: str, level: Literal["note", "warning"], corpus: Corpus, rows: Sequence[int], predicate: str
) -> Iterator[Finding]:
    if rows:
        ids = tuple(corpus.ids[row] for row in rows[:_EXAMPLES])
        yield Finding(kind, level, corpus.name, len(rows), f"{count_rows(len(rows))} {predicate}", ids)
