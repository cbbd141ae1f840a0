"""The audit of training, test and extra data, before any training."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, Literal

from brickbat.corpora.corpus import Corpus
from brickbat.corpora.label_maps import map_labels, typed_map
from brickbat.corpora.label_sets import NO, UNKNOWN, YES
from brickbat.corpora.labels import label_key, labels_text
from brickbat.corpora.loading import Source, load_data, load_extra, with_label_map
from brickbat.corpora.votes import Agreement, agreement
from brickbat.errors import InputError
from brickbat.notes import count_rows
from brickbat.tables.options import AUTOMATIC, ReadOptions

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


def imbalance_ratio(corpus: Corpus) -> float | None:
    """The largest class's size over the smallest's. Of several labels, that of the least even one."""
    counts = list(corpus.counts().values())
    sides = [counts] if corpus.exclusive else zip(counts, corpus.counts(NO).values(), strict=True)
    return max((max(it) / min(it) for it in sides if it and min(it)), default=None)


def one_sided(corpus: Corpus) -> Iterator[Finding]:
    """Each of several labels needs rows that have it, and rows that are known to lack it."""
    for answer, cause in ((YES, "no row has"), (NO, "a blank is unknown, and no row has a 0 for")):
        if lacking := [name for name, rows in corpus.counts(answer).items() if corpus.names and not rows]:
            drop = AUTOMATIC.typed("label-map", typed_map(dict.fromkeys(lacking, "")))
            message = (
                f"{cause} {labels_text(lacking)}, so it cannot be learnt. Label such rows or, "
                f"to go without it, add {drop}"
            )
            yield Finding("one-class", "warning", corpus.name, len(corpus), message[0].upper() + message[1:])


def class_sizes(corpus: Corpus, folds: int) -> Iterator[Finding]:
    counts = corpus.counts()
    if not counts:
        message = "Has no labels, so it can be predicted but not trained on. If it has some, give --label."
        yield Finding("no-labels", "warning", corpus.name, len(corpus), message)
    yield from one_sided(corpus)
    if len(counts) == 1 and corpus.exclusive:
        message = f"Every row is labelled {corpus.labels[0]}. Training needs two classes or more."
        yield Finding("one-class", "warning", corpus.name, len(corpus), message)
    for label, count in counts.items():
        if count < folds:
            rows = corpus.rows_with(label)
            message = (
                f"of {label} cannot fill {folds} folds. Add rows, merge or drop the class, or lower --folds."
            )
            yield from _about("small-class", "warning", corpus, rows, message)
    if (ratio := imbalance_ratio(corpus) or 0) >= IMBALANCED_FROM:
        message = (
            f"The largest class is {ratio:.1f} times the smallest. Read macro-F1, and consider --balance."
        )
        if not corpus.exclusive:
            message = f"A label's rows are as uneven as {ratio:.1f} to 1. Read each label's own scores."
        yield Finding("imbalance", "note", corpus.name, min(counts.values()), message)


def large_group(corpus: Corpus, folds: int) -> Iterator[Finding]:
    """A family that holds most of the rows fills one fold, whose model then has too little to learn from."""
    family: Sequence[object] = corpus.keys
    if corpus.groups:
        from brickbat.corpora.folds import families  # NumPy takes a fifth of a usual check's time to load.

        family = families(corpus).tolist()
    ((largest, size),) = Counter(family).most_common(1)
    if size > len(corpus) * max(1 / 2, 3 / 2 / max(folds, 1)):
        rows = [row for row, it in enumerate(family) if it == largest]
        joined = "one group, or joined to it by copies" if corpus.groups else "copies of one text"
        fix = (
            "Leave out --group, or name a column of smaller groups" if corpus.groups else "Remove the copies"
        )
        message = f"of {len(corpus):,} are {joined}, so {folds} even folds cannot be made. {fix}."
        yield from _about("large-group", "warning", corpus, rows, message)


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


def duplicates(corpus: Corpus) -> Iterator[Finding]:
    keys = corpus.keys
    first: dict[str, int] = {}
    repeats = [row for row, key in enumerate(keys) if first.setdefault(key, row) != row]
    exact = len(corpus) - len(set(corpus.texts))
    message = f"repeating an earlier text, {exact:,} of them exactly. Copies always share a fold."
    yield from _about("duplicates", "note", corpus, repeats, message)
    if corpus.labels:
        disputed = {keys[row] for row in repeats if corpus.labels[row] != corpus.labels[first[keys[row]]]}
        rows = [row for row, key in enumerate(keys) if key in disputed]
        fix = (
            "If each row is a vote, add --annotator COLUMN." if len(rows) > len(keys) / 10 else "Review them."
        )
        message = f"whose text also occurs with another label ({len(disputed):,} different). {fix}"
        yield from _about("conflicting-labels", "warning", corpus, rows, message)


def overlap(corpus: Corpus, other: Corpus, consequence: str, same_labels: bool) -> Iterator[Finding]:
    """The rows of `corpus` that are in `other` too. With `same_labels`, the labels are compared."""
    theirs = set(other.keys)
    rows = [row for row, key in enumerate(corpus.keys) if key in theirs and corpus.texts[row].strip()]
    message = f"({len(rows) / max(len(corpus), 1):.1%}) also in {other.name}"
    if rows and same_labels and corpus.labels and other.labels:
        labelled = set(zip(other.keys, other.labels, strict=True))
        differing = sum((corpus.keys[row], corpus.labels[row]) not in labelled for row in rows)
        message += f", {differing:,} of them with another label there" if differing else ""
    yield from _about("overlap", "warning", corpus, rows, f"{message}. {consequence}")


def unknown_labels(test: Corpus, training: Corpus) -> Iterator[Finding]:
    known = set(map(label_key, training.counts()))
    unknown = [label for label in test.counts() if known and label_key(label) not in known]
    rows = sorted({row for label in unknown for row in test.rows_with(label)})
    message = f"labelled {' or '.join(unknown)}, which {training.name} never is. See --label-map."
    yield from _about("unknown-labels", "warning", test, rows, message)


def _about(
    kind: str, level: Literal["note", "warning"], corpus: Corpus, rows: Sequence[int], predicate: str
) -> Iterator[Finding]:
    if rows:
        ids = tuple(corpus.ids[row] for row in rows[:_EXAMPLES])
        yield Finding(kind, level, corpus.name, len(rows), f"{count_rows(len(rows))} {predicate}", ids)


@dataclass(frozen=True)
class Report:
    training: Corpus
    test: Corpus | None
    extras: tuple[Corpus, ...]
    findings: tuple[Finding, ...]
    #: Of the training rows' annotators.
    agreement: dict[str, Agreement]

    def as_json(self) -> dict[str, Any]:
        return _summary(self.training) | {
            "test": None if self.test is None else _summary(self.test),
            "extra": [_summary(extra) for extra in self.extras],
            "findings": [asdict(finding) for finding in self.findings],
            "agreement": {name: asdict(it) for name, it in self.agreement.items()},
        }


def check(
    data: Source,
    options: ReadOptions = AUTOMATIC,
    test: Source | None = None,
    extras: Sequence[str | Path] = (),
    folds: int = 5,
    label_map: Mapping[str, str] | None = None,
) -> Report:
    """Audit the sources as `train` would read them. Only an unreadable source raises."""
    loaded = load_data(data, test, with_label_map(options, data, label_map, bool(extras)), need_labels=False)
    training, tested = loaded.training, loaded.test
    found = [*class_sizes(training, folds), *blank_rows(loaded.every_row, "left out of training")]
    found += [*long_texts(training), *duplicates(training), *large_group(training, folds)]
    if tested is not None:
        found += _test_findings(tested, training)
    others = [load_extra(extra, loaded.options) for extra in extras]
    for extra in others:
        found += _extra_findings(extra, training, tested, label_map or {})
    for first, second in combinations(others, 2):
        found += overlap(second, first, "Such rows would count twice.", same_labels=False)
    return Report(training, tested, tuple(others), tuple(found), agreement(loaded.every_row))


def _test_findings(test: Corpus, training: Corpus) -> Iterator[Finding]:
    unknown = list(unknown_labels(test, training))
    yield from unknown
    yield from blank_rows(test, "scored all the same")
    yield from long_texts(test)
    yield from overlap(test, training, "Training leaves its copies out.", same_labels=not unknown)
    groups = set(training.groups) - {""}
    rows = [row for row, group in enumerate(test.groups) if group in groups]
    message = f"in a group that {training.name} has too. Training leaves those groups out."
    yield from _about("overlap", "warning", test, rows, message)


def _extra_findings(
    extra: Corpus, training: Corpus, test: Corpus | None, label_map: Mapping[str, str]
) -> Iterator[Finding]:
    name = extra.name
    try:
        mapped = map_labels(extra, training, label_map)
    except InputError as error:
        yield Finding("unmapped-labels", "warning", name, len(extra), str(error).removeprefix(f"{name}: "))
    else:
        for note in mapped.notes[len(extra.notes) :]:
            yield Finding("label-map", "note", name, len(mapped), note.removeprefix(f"{name}: "))
    consequence = "Each is left out while its copy is held out."
    yield from overlap(extra, training, consequence, same_labels=False)
    if test is not None:
        yield from overlap(extra, test, "Training leaves them out.", same_labels=False)


def _summary(corpus: Corpus) -> dict[str, Any]:
    return {
        "name": corpus.name,
        "rows": len(corpus),
        "labels": corpus.counts(),
        "multi_label": not corpus.exclusive,
        "unknown": {} if corpus.exclusive else corpus.counts(UNKNOWN),
        "imbalance_ratio": imbalance_ratio(corpus),
        "notes": list(corpus.notes),
    }
