"""The audit of training, test and extra data, before any training."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from brickbat.data_sources import findings
from brickbat.data_sources.corpus import Corpus
from brickbat.data_sources.findings import Audited, Finding
from brickbat.data_sources.label_maps import map_labels
from brickbat.data_sources.loading import load_all_rows, load_corpus, load_own_test, load_test, usable_rows
from brickbat.data_sources.options import AUTOMATIC, ReadOptions
from brickbat.errors import InputError


@dataclass(frozen=True)
class Report:
    training: Corpus
    test: Corpus | None
    extras: tuple[Corpus, ...]
    findings: tuple[Finding, ...]

    def as_json(self) -> dict[str, Any]:
        return _summary(self.training) | {
            "test": None if self.test is None else _summary(self.test),
            "extra": [_summary(extra) for extra in self.extras],
            "findings": [asdict(finding) for finding in self.findings],
        }


def check(
    data: str | Path,
    options: ReadOptions = AUTOMATIC,
    test: str | Path | None = None,
    extras: Sequence[str | Path] = (),
    folds: int = 5,
    label_map: Mapping[str, str] | None = None,
) -> Report:
    """Audit the sources as `train` would read them. Only an unreadable source raises."""
    every_row = load_all_rows(data, options, need_labels=False)
    training = Audited(usable_rows(every_row))
    found = [
        *findings.class_sizes(training.corpus, folds),
        *findings.blank_rows(every_row, "left out of training"),
        *findings.long_texts(training.corpus),
        *findings.duplicates(training),
    ]
    further = options.as_hints()
    test_set = _test_set(data, test, further, training.corpus)
    tested = None if test_set is None else Audited(test_set)
    if tested is not None:
        found += _test_findings(tested, training)
    others = [Audited(load_corpus(extra, further)) for extra in extras]
    for extra in others:
        found += _extra_findings(extra, training, tested, label_map or {})
    for first, second in combinations(others, 2):
        found += findings.overlap(second, first, "Such rows would count twice.", same_labels=False)
    return Report(training.corpus, test_set, tuple(it.corpus for it in others), tuple(found))


def _test_set(
    data: str | Path, test: str | Path | None, options: ReadOptions, training: Corpus
) -> Corpus | None:
    return load_own_test(data) if test is None else load_test(test, options, list(training.counts()))


def _test_findings(test: Audited, training: Audited) -> Iterator[Finding]:
    unknown = list(findings.unknown_labels(test.corpus, training.corpus))
    yield from unknown
    yield from findings.blank_rows(test.corpus, "scored all the same")
    yield from findings.long_texts(test.corpus)
    yield from findings.overlap(test, training, "Training leaves its copies out.", same_labels=not unknown)


def _extra_findings(
    extra: Audited, training: Audited, test: Audited | None, label_map: Mapping[str, str]
) -> Iterator[Finding]:
    name = extra.corpus.name
    try:
        mapped = map_labels(extra.corpus, training.corpus, label_map)
    except InputError as error:
        yield Finding(
            "unmapped-labels", "warning", name, len(extra.corpus), str(error).removeprefix(f"{name}: ")
        )
    else:
        for note in mapped.notes[len(extra.corpus.notes) :]:
            yield Finding("label-map", "note", name, len(mapped), note.removeprefix(f"{name}: "))
    consequence = "Each is left out while its copy is held out."
    yield from findings.overlap(extra, training, consequence, same_labels=False)
    if test is not None:
        yield from findings.overlap(extra, test, "Training leaves them out.", same_labels=False)


def _summary(corpus: Corpus) -> dict[str, Any]:
    return {
        "name": corpus.name,
        "rows": len(corpus),
        "labels": corpus.counts(),
        "imbalance_ratio": findings.imbalance_ratio(corpus),
        "notes": list(corpus.notes),
    }
