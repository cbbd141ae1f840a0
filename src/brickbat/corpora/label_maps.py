"""Label maps as a user types them, and from one corpus's terms into another's."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from types import MappingProxyType

from brickbat.corpora.corpus import Corpus
from brickbat.corpora.harm import harmless_labels
from brickbat.corpora.label_sets import NO, NO_LABELS, UNKNOWN, YES, label_set
from brickbat.corpora.labels import label_key, labels_text
from brickbat.corpora.renaming import DROP, every_label, relabelled, renamed, without_label
from brickbat.errors import InputError
from brickbat.notes import Note
from brickbat.tables.cells import shown
from brickbat.tables.options import AUTOMATIC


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
    explicit = {label_key(source): wanted for source, wanted in label_map.items()}
    if not target.exclusive:
        return _among_several(extra, target, explicit)
    if not extra.exclusive:
        raise InputError(
            f"{extra.name}: a post can have several labels here, and has one in {target.name}. "
            "Give it one column of classes, and name that with --label."
        )
    counts = extra.counts()
    mapped = {label: _counterpart(label, extra, target, explicit) for label in counts}
    unmapped = [label for label in counts if mapped[label] is None]
    comparable = bool(extra.meanings and (target.meanings or any(mapped.values())))
    if unmapped and not (only is not None and comparable):
        raise _unmapped_error(extra, target, mapped)
    wanted = {label: to for label, to in mapped.items() if to and (only is None or to in only)}
    reasons = {DROP: "as --label-map asks", None: f"which has no counterpart in {target.name}"}
    for label, to in mapped.items():
        if label not in wanted:
            extra = without_label(extra, label, reasons.get(to, "which no small class needs"))
    outvoted = (label for label in every_label(extra) if label not in mapped)
    extra = renamed(
        extra, {it: _counterpart(it, extra, target, explicit) or DROP for it in outvoted} | wanted
    )
    return replace(extra, meanings=target.meanings).leaving_out(
        (not it for it in extra.labels), "whose votes tie"
    )


def _among_several(extra: Corpus, target: Corpus, explicit: Mapping[str, str]) -> Corpus:
    """A label of the target's that `extra` has no counterpart for is unknown in all its rows."""
    by_name, harmless = {label_key(it): it for it in target.names}, harmless_labels(extra)
    mapped: dict[str, str | None] = {}
    for label in extra.counts():
        if (wanted := explicit.get(label_key(label))) is not None:
            mapped[label] = wanted if wanted == NO_LABELS else _counterpart(label, extra, target, explicit)
        else:
            # Only its own meaning serves: a post that is not hate may still be offensive.
            name = by_name.get(next(iter(extra.meanings.get(label, ())), label_key(label)))
            mapped[label] = (
                name or by_name.get(label_key(label)) or (NO_LABELS if label in harmless else None)
            )
    if None in mapped.values() or not set(mapped.values()) & set(target.names):
        raise _unmapped_error(extra, target, mapped)
    renames = {label: to or DROP for label, to in mapped.items()}
    if extra.exclusive:
        for label in (label for label, to in renames.items() if to == DROP):
            extra = without_label(extra, label, "as --label-map asks")
        names = tuple(renames)
        # A public corpus's classes are degrees: a post that it calls hate is not known to be free of insult.
        others = {own: UNKNOWN if extra.meanings and renames[own] != NO_LABELS else NO for own in names}
        sets = {own: label_set(names, [YES if it == own else others[own] for it in names]) for own in names}
        extra = replace(extra, labels=tuple(map(sets.__getitem__, extra.labels)), names=names, votes=())
    extra = renamed(extra, {label: DROP if to == NO_LABELS else to for label, to in renames.items()})
    if absent := [name for name in target.names if name not in extra.names]:
        extra = extra.noting(
            Note(f"{extra.name}: says nothing of {labels_text(absent)}, which stays unknown there.")
        )
    extra = relabelled(extra, {}, target.names)
    return replace(extra, meanings=target.meanings).leaving_out(
        (not it for it in extra.labels), "without a label"
    )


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
        return by_name.get(label_key(wanted), DROP)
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

    lacking = [label for label, to in mapped.items() if to is None] or list(mapped)
    unmapped = ", ".join(described(extra, label) for label in lacking)
    to_type = typed_map(dict.fromkeys(lacking, DROP))
    return InputError(
        f"{extra.name}: no label of {target.name} matches {unmapped}. It has "
        f"{', '.join(described(target, it) for it in target.counts())}. To keep them, "
        f"write one of these after each = sign. To drop them, add {AUTOMATIC.typed('label-map', to_type)}"
    )
