"""Corpora for training and testing, from a file, standard input, a catalogue name or a .toml file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path

from brickbat.corpora.catalogue import Entry, find_corpus
from brickbat.corpora.columns import with_nested_columns
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.file_corpus import Contents, file_corpus
from brickbat.corpora.label_sets import NO_LABELS
from brickbat.corpora.labels import label_key
from brickbat.corpora.named_corpus import named_corpus
from brickbat.corpora.renaming import every_label, rename_labels
from brickbat.corpora.votes import agreement
from brickbat.errors import InputError, unknown_name
from brickbat.notes import MethodNote, Note, count_rows
from brickbat.tables.options import AUTOMATIC, COLUMN_OPTIONS, ReadOptions
from brickbat.tables.reading import read_file
from brickbat.tables.table import Table

Source = str | Path | Corpus


@dataclass(frozen=True)
class Data:
    """A command's training rows and its test set."""

    training: Corpus
    test: Corpus | None
    #: The training rows with those that lack a text or a label.
    every_row: Corpus
    #: For the command's further files.
    options: ReadOptions


def load_data(
    data: Source, test: Source | None = None, options: ReadOptions = AUTOMATIC, need_labels: bool = True
) -> Data:
    """Without `test`, the test set is the source's own: a named corpus's, or a file's rows marked test."""
    own = options if isinstance(data, Corpus) else options.of_first(data)
    every_row, own_test, read = _read(data, own, need_labels or None)
    shared = [role for role in COLUMN_OPTIONS if getattr(options, role) == getattr(own, role)]
    lent = replace(options, **{role: getattr(read, role) for role in shared})
    found = set(every_label(every_row))
    training = usable_rows(every_row := rename_labels(every_row, own.label_map))
    if need_labels:
        _check_labelled(training)
    if training.exclusive and NO_LABELS in training.labels:
        raise InputError(
            f"{training.name}: some labels are empty lists. If that means a harmless post, add "
            f"{own.typed('label-map', '[]=none')}\nIf it means not labelled, "
            f"add {own.typed('label-map', '[]=')}"
        )
    known, label_map = list(training.counts()), own.label_map
    if test is None:
        tested = own_test() if own_test else None
    else:
        further = lent if isinstance(test, Corpus) else lent.of_further(test)
        tested, label_map = _test_rows(test, further, known), further.label_map
    keys = set(map(label_key, found.union(every_label(tested) if tested else ())))
    if unused := [source for source in own.label_map if label_key(source) not in keys]:
        raise unknown_name("label in --label-map", unused[0], found - {""})
    if tested and not (tested := _labelled(rename_labels(tested, label_map, known))):
        raise InputError(f"{tested.name}: --label-map drops every test row. Keep one of its labels.")
    return Data(training, tested, every_row, lent)


def load_corpus(source: Source, options: ReadOptions = AUTOMATIC) -> Corpus:
    """The rows to train on: no test rows, and none without a label or a text. `notes` counts the others."""
    corpus = usable_rows(rename_labels(_read(source, options, labels=True)[0], options.label_map))
    _check_labelled(corpus)
    return corpus


def _check_labelled(corpus: Corpus) -> None:
    if not corpus.labels:
        raise InputError(f"{corpus.name}: has no labels to train on. If it has some, name them with --label.")


def load_texts(source: Source, options: ReadOptions) -> Corpus:
    """The rows to train on, without their labels."""
    return _read(source, options, labels=False)[0]


def load_test(
    source: Source, options: ReadOptions = AUTOMATIC, known: Sequence[str] = (), need_labels: bool = False
) -> Corpus:
    """Rows to score, with labels spelt as in `known`. Rows without text stay; `labels` may be empty."""
    corpus = _labelled(
        rename_labels(_test_rows(source, options, known, need_labels), options.label_map, known)
    )
    if need_labels and not corpus.labels:
        raise InputError(f"{corpus.name}: has no labels to score against. Name their column with --label.")
    return corpus


def open_table(source: str | Path, options: ReadOptions = AUTOMATIC) -> Table:
    """Every row and column of a file. A named corpus gives the id, text and label of its test rows."""
    if not find_corpus(source):
        return with_nested_columns(read_file(source, options), options, labelled=False)
    corpus = load_test(source)
    columns = {"id": corpus.ids, "text": corpus.texts} | ({"label": corpus.labels} if corpus.labels else {})
    rows = map(list, zip(*columns.values(), strict=True))
    return Table.of(corpus.name, list(columns), rows, notes=corpus.notes)


def source_files(source: str | Path) -> tuple[Path, ...]:
    if found := find_corpus(source):
        return found[0].paths()
    return (Path("/dev/stdin" if source == "-" else source).expanduser(),)


def corpus_language(source: Source) -> str | None:
    """A named corpus's language code; None for a file."""
    return found[0].language if not isinstance(source, Corpus) and (found := find_corpus(source)) else None


def usable_rows(corpus: Corpus) -> Corpus:
    """The rows with a text and, where the corpus has labels, a label."""
    if not any(map(str.strip, corpus.texts)):
        raise InputError(f"{corpus.name}: every text is empty. Name the column of texts with --text.")
    return _labelled(corpus.leaving_out((not text.strip() for text in corpus.texts), "without a text"))


def _labelled(corpus: Corpus) -> Corpus:
    if not any(corpus.labels):
        return replace(corpus, labels=(), names=(), shares=(), votes=())
    for name, found in agreement(corpus).items():
        corpus = corpus.noting(Note(f"{corpus.name}: {'' if corpus.exclusive else f'on {name}, '}{found}."))
    reason = "without a label" + ", or whose votes tie" * bool(corpus.votes)
    return corpus.leaving_out((not label for label in corpus.labels), reason)


def _read(
    source: Source, options: ReadOptions, labels: bool | None
) -> tuple[Corpus, Callable[[], Corpus] | None, ReadOptions]:
    """The training rows, what reads the source's own test set, and the options with the columns' names."""
    if isinstance(source, Corpus):
        return source, None, options
    if found := find_corpus(source):
        entry, split = found
        # Cross-validation draws its own validation rows, so the published ones are for training.
        corpus = _named(entry, split, [it for it in entry.parts if it != "test"], options)
        has_test = "test" in entry.parts and len(entry.parts) > 1 and split not in ("test", "all")
        return (
            corpus,
            partial(_test_rows, f"{entry.name}:test", options, corpus.names) if has_test else None,
            options,
        )
    corpus, tested, read = _file(source, options, labels)
    if all(tested) and tested and not options.where:
        raise InputError(
            f"{corpus.name}: every row is marked test. To train on them, "
            f"give {options.typed('split', 'none')}"
        )
    if all(tested) or not any(tested):
        return corpus, None, read
    test = replace(corpus, name=f"{corpus.name}:test", notes=()).take(compress(range(len(corpus)), tested))
    note = MethodNote(
        f"{corpus.name}: {count_rows(len(test))} marked test are not trained on. Any marked dev are."
    )
    return corpus.take(row for row, it in enumerate(tested) if not it).noting(note), lambda: test, read


def _test_rows(
    source: Source, options: ReadOptions, known: Sequence[str], need_labels: bool = False
) -> Corpus:
    if isinstance(source, Corpus):
        return source
    if found := find_corpus(source):
        return _named(
            found[0], found[1] or ("test" if "test" in found[0].parts else None), (), options, known
        )
    corpus, tested, _ = _file(source, options, need_labels or None, known)
    return corpus.leaving_out((not it for it in tested), "not marked test") if any(tested) else corpus


def _file(
    source: str | Path, options: ReadOptions, labels: bool | None, known: Sequence[str] = ()
) -> Contents:
    rows = file_corpus(read_file(source, options), options, labels, known)
    return rows._replace(corpus=replace(rows.corpus, files=source_files(source)))


def _named(
    entry: Entry,
    split: str | None,
    usual: Sequence[str],
    options: ReadOptions,
    known: Sequence[str] = (),
) -> Corpus:
    splits = usual if split is None else () if split == "all" else [split]
    name = f"{entry.name}:{split}" if split else entry.name
    corpus = named_corpus(entry, splits or list(entry.parts), name, options, known)
    return replace(corpus, files=entry.paths())


def with_label_map(
    options: ReadOptions, data: Source, label_map: Mapping[str, str] | None, extras: bool
) -> ReadOptions:
    """`--label-map` is for the extra corpora. Where there are none, it is for the training and test files."""
    if extras:
        return replace(options, scope="" if isinstance(data, Corpus) else str(data))
    return replace(options, label_map={**options.label_map, **(label_map or {})})


def load_extra(source: Source, options: ReadOptions) -> Corpus:
    if isinstance(source, Corpus):
        return source
    return load_corpus(source, replace(options, label_map={}).of_further(source))
