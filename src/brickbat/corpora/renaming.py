"""Renaming, merging and dropping a corpus's labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

from brickbat.corpora.corpus import Corpus
from brickbat.corpora.label_sets import renamed_set
from brickbat.corpora.labels import label_key, unify_spellings
from brickbat.corpora.votes import with_votes
from brickbat.errors import InputError
from brickbat.notes import Note

DROP = ""


def rename_labels(corpus: Corpus, label_map: Mapping[str, str], known: Sequence[str] = ()) -> Corpus:
    """With labels renamed, merged and dropped. A merged label keeps the meanings that its parts share."""
    asked = {label_key(source): it.strip() for source, it in label_map.items()}
    if not (found := {it: asked[label_key(it)] for it in every_label(corpus) if label_key(it) in asked}):
        return corpus
    for label in (label for label, it in found.items() if it == DROP and corpus.exclusive):
        corpus = without_label(corpus, label, "as --label-map asks")
    staying = [it for it in every_label(corpus) if it not in found]
    spelling = unify_spellings(list(found.values()), [*staying, *known])
    names = {label: spelling[found[label]] if label in found else label for label in every_label(corpus)}
    meanings: dict[str, tuple[str, ...]] = {}
    for label, name in names.items() if corpus.meanings else ():
        own = corpus.meanings.get(label, ())
        meanings[name] = tuple(it for it in meanings.get(name, own) if it in own)
    return replace(renamed(corpus, names), meanings={name: it for name, it in meanings.items() if it})


def every_label(corpus: Corpus) -> list[str]:
    """With those that are only ever outvoted."""
    return list(corpus.names or sorted({*corpus.labels, *chain.from_iterable(set(corpus.votes))}))


def without_label(corpus: Corpus, label: str, why: str) -> Corpus:
    return corpus.leaving_out((it == label for it in corpus.labels), f"labelled {label}, {why}")


def renamed(corpus: Corpus, names: Mapping[str, str]) -> Corpus:
    if not (changes := [f"{old} as {new or 'no label'}" for old, new in names.items() if old != new]):
        return corpus
    return relabelled(corpus, names).noting(Note(f"{corpus.name}: read {', '.join(changes)}."))


def relabelled(corpus: Corpus, renames: Mapping[str, str], names: Sequence[str] = ()) -> Corpus:
    """With new names for labels, in the votes and shares too. `names` are the several labels to end with."""
    if all(old == new for old, new in renames.items()) and tuple(names) in ((), corpus.names):
        return corpus
    renames = {
        label: renames.get(label, label)
        for label in (*every_label(corpus), *(renames if corpus.exclusive else ()))
    }
    new = renames
    if not corpus.exclusive:
        names = tuple(names or dict.fromkeys(filter(None, renames.values())))
        if not names:
            raise InputError(f"{corpus.name}: --label-map drops every label. Keep one.")
        new = {
            it: renamed_set(it, renames, names) for it in {*corpus.labels, *chain.from_iterable(corpus.votes)}
        }
        corpus = replace(corpus, names=names)
    if corpus.votes:
        return with_votes(corpus, [[new[vote] for vote in own] for own in corpus.votes])
    # Shares of merged labels may overlap, so those labels go by their 0 or 1.
    single = {old: to for old, to in renames.items() if to and list(renames.values()).count(to) == 1}
    shares = tuple({single[it]: share for it, share in own.items() if it in single} for own in corpus.shares)
    return replace(corpus, labels=tuple(map(new.__getitem__, corpus.labels)), shares=shares)
