"""Putting an extra corpus's labels into the target corpus's terms."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from types import MappingProxyType

from brickbat.data_sources.cells import shown
from brickbat.data_sources.corpus import Corpus
from brickbat.data_sources.file_corpus import count_rows
from brickbat.data_sources.labels import label_key
from brickbat.errors import InputError

_DROP = ""


def parse_label_map(text: str) -> dict[str, str]:
    """`a=b,c=` as `{"a": "b", "c": ""}`. An empty target drops the label's rows."""
    label_map: dict[str, str] = {}
    targets: dict[str, str] = {}
    for pair in filter(str.strip, re.split("[,;]", text)):
        source, equals, target = (it.strip() for it in pair.partition("="))
        if not source or not equals or "=" in target:
            raise InputError(
                f"--label-map: {shown(pair)} is not FROM=TO. Write it like HOF=OFF,NONE=NOT,spam="
            )
        if targets.setdefault(label_key(source), label_key(target)) != label_key(target):
            raise InputError(f"--label-map: {shown(source)} is mapped twice. Keep one of its pairs.")
        label_map[source] = target
    return label_map


def map_labels(
    extra: Corpus,
    target: Corpus,
    label_map: Mapping[str, str] = MappingProxyType({}),
    *,
    only: Collection[str] | None = None,
) -> Corpus:
    """`extra` with the target's labels: by `label_map`, else by meaning, else by name.

    With `only`, just the rows that get one of those labels are kept, and a catalogue label without a
    counterpart is counted in `notes` in place of being refused.
    """
    counts = extra.counts()
    explicit = {label_key(source): wanted for source, wanted in label_map.items()}
    mapped = {label: _counterpart(label, extra, target, explicit) for label in counts}
    unmapped = [label for label in counts if mapped[label] is None]
    comparable = bool(extra.meanings and (target.meanings or any(mapped.values())))
    if unmapped and not (only is not None and comparable):
        raise _unmapped_error(extra, target, mapped)
    wanted = {label: to for label, to in mapped.items() if to and (only is None or to in only)}
    notes = [f"{extra.name}: read {', '.join(f'{a} as {b}' for a, b in wanted.items())}."] if wanted else []
    for label in counts:
        if not mapped[label]:
            why = f"which has no counterpart in {target.name}" if label in unmapped else "as --label-map asks"
            notes.append(f"{extra.name}: left out {count_rows(counts[label])} labelled {label}, {why}.")
    kept = extra.take(row for row, label in enumerate(extra.labels) if label in wanted)
    labels = tuple(wanted[label] for label in kept.labels)
    return replace(kept, labels=labels, meanings=target.meanings, notes=(*extra.notes, *notes))


def _counterpart(label: str, extra: Corpus, target: Corpus, explicit: Mapping[str, str]) -> str | None:
    by_name = {label_key(it): it for it in target.counts()}
    if (wanted := explicit.get(label_key(label))) is not None:
        if wanted.strip() and label_key(wanted) not in by_name:
            raise InputError(
                f"--label-map {label}={wanted}: {target.name} has no label {shown(wanted)}. "
                f"Map to one of {', '.join(by_name.values())}, or write {label}= to drop those rows."
            )
        return by_name.get(label_key(wanted), _DROP)
    by_meaning = {meanings[0]: it for it, meanings in target.meanings.items() if it in by_name.values()}
    meanings = extra.meanings.get(label, ())
    if meanings and by_meaning:
        # Names say nothing here: 1 is hate in one corpus and merely offensive in the next.
        return next((by_meaning[it] for it in meanings if it in by_meaning), None)
    # A user's label may be a catalogue meaning, such as "offensive".
    candidates = by_meaning | by_name
    return next((candidates[it] for it in (*meanings, label_key(label)) if it in candidates), None)


def _unmapped_error(extra: Corpus, target: Corpus, mapped: Mapping[str, str | None]) -> InputError:
    def described(corpus: Corpus, label: str) -> str:
        return f"{shown(label)} ({corpus.meanings[label][0]})" if corpus.meanings.get(label) else shown(label)

    unmapped = ", ".join(described(extra, label) for label, to in mapped.items() if to is None)
    to_type = ",".join(f"{label}={'LABEL' if to is None else to}" for label, to in mapped.items())
    return InputError(
        f"{extra.name}: no label of {target.name} matches {unmapped}. "
        f'Add --label-map "{to_type}", where LABEL is one of '
        f"{', '.join(described(target, it) for it in target.counts())}, or nothing to drop those rows."
    )
