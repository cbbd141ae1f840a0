"""Renaming labels: as a user asks, and from one corpus's terms into another's."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType

from brickbat.corpora.corpus import Corpus
from brickbat.corpora.labels import label_key, unify_spellings
from brickbat.errors import InputError
from brickbat.notes import Note
from brickbat.tables.cells import shown
from brickbat.tables.options import AUTOMATIC

_DROP = ""


def parse_label_map(text: str) -> dict[str, str]:
    """`a=b,c=` as `{"a": "b", "c": ""}`. An empty target drops the label's rows."""
    label_map: dict[str, str] = {}
    targets: dict[str, str] = {}
    # Labels may hold commas, where semicolons part the pairs or there is only one.
    pairs = list(filter(str.strip, text.split(";")))
    if any(pair.count("=") != 1 for pair in pairs):
        pairs = list(filter(str.strip, re.split("[,;]", text)))
    for pair in pairs:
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
    reasons = {_DROP: "as --label-map asks", None: f"which has no counterpart in {target.name}"}
    for label, to in mapped.items():
        if label not in wanted:
            extra = _without(extra, label, reasons.get(to, "which no small class needs"))
    return replace(_renamed(extra, wanted), meanings=target.meanings)


def rename_labels(corpus: Corpus, label_map: Mapping[str, str], known: Sequence[str] = ()) -> Corpus:
    """With labels renamed, merged and dropped. A merged label keeps the meanings that its parts share."""
    asked = {label_key(source): it.strip() for source, it in label_map.items()}
    if not (found := {it: asked[label_key(it)] for it in corpus.counts() if label_key(it) in asked}):
        return corpus
    for label in (label for label, it in found.items() if it == _DROP):
        corpus = _without(corpus, label, "as --label-map asks")
    staying = [it for it in corpus.counts() if it not in found]
    spelling = unify_spellings(list(found.values()), [*staying, *known])
    names = {label: spelling[found[label]] if label in found else label for label in corpus.counts()}
    meanings: dict[str, tuple[str, ...]] = {}
    for label, name in names.items() if corpus.meanings else ():
        own = corpus.meanings.get(label, ())
        meanings[name] = tuple(it for it in meanings.get(name, own) if it in own)
    return replace(_renamed(corpus, names), meanings={name: it for name, it in meanings.items() if it})


def _without(corpus: Corpus, label: str, why: str) -> Corpus:
    return corpus.leaving_out((it == label for it in corpus.labels), f"labelled {label}, {why}")


def _renamed(corpus: Corpus, names: Mapping[str, str]) -> Corpus:
    if not (changes := [f"{old} as {new}" for old, new in names.items() if old != new]):
        return corpus
    labels = tuple(names[label] for label in corpus.labels)
    return replace(corpus, labels=labels).noting(Note(f"{corpus.name}: read {', '.join(changes)}."))


def typed_map(pairs: Mapping[str, str]) -> str:
    """What `parse_label_map` reads back."""
    separator = ";" if any("," in it for it in (*pairs, *pairs.values())) else ","
    return separator.join(f"{source}={target}" for source, target in pairs.items())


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
    to_type = typed_map({label: _DROP for label, to in mapped.items() if to is None})
    return InputError(
        f"{extra.name}: no label of {target.name} matches {unmapped}. It has "
        f"{', '.join(described(target, it) for it in target.counts())}. To keep those rows, "
        f"write one of these after each = sign. To drop them, add {AUTOMATIC.typed('label-map', to_type)}"
    )
