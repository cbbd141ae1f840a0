"""Corpora for training and testing, from a file, standard input, a catalogue name or a .toml file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from brickbat.data_sources.catalogue import Entry, find_corpus
from brickbat.data_sources.corpus import Corpus
from brickbat.data_sources.file_corpus import count_rows, file_corpus
from brickbat.data_sources.files import read_file
from brickbat.data_sources.named_corpus import named_corpus
from brickbat.data_sources.options import AUTOMATIC, ReadOptions
from brickbat.errors import InputError


def load_corpus(source: str | Path, options: ReadOptions = AUTOMATIC) -> Corpus:
    """The training rows. Rows without a label or a text are left out, and `notes` counts them."""
    corpus = usable_rows(load_all_rows(source, options, need_labels=True))
    if not corpus.labels:
        raise InputError(f"{corpus.name}: has no labels to train on. If it has some, name them with --label.")
    return corpus


def load_all_rows(source: str | Path, options: ReadOptions, need_labels: bool) -> Corpus:
    """The training rows, those with an empty text or label too."""
    if not (found := find_corpus(source)):
        return file_corpus(read_file(source, options), options, need_labels)
    entry, split = found
    # Cross-validation draws its own validation rows, so the published ones are for training.
    return _splits(entry, split, usual=[it for it in entry.parts if it != "test"])


def usable_rows(corpus: Corpus) -> Corpus:
    """The rows with a text and, where the corpus has labels, a label."""
    if not any(map(str.strip, corpus.texts)):
        raise InputError(f"{corpus.name}: every text is empty. Name the column of texts with --text.")
    return _without_blanks(_without_blanks(corpus, "text"), "label")


def load_own_test(source: str | Path) -> Corpus | None:
    """A named corpus's test set, unless `source` itself holds those rows."""
    if not (found := find_corpus(source)):
        return None
    entry, split = found
    if "test" not in entry.parts or len(entry.parts) == 1 or split in ("test", "all"):
        return None
    return load_test(f"{entry.name}:test")


def load_test(source: str | Path, options: ReadOptions = AUTOMATIC, labels: Sequence[str] = ()) -> Corpus:
    """Rows to score, with labels spelt as in `labels`. Rows without text stay; `labels` may be empty."""
    if found := find_corpus(source):
        entry, split = found
        corpus = _splits(entry, split or ("test" if "test" in entry.parts else None), (), labels)
    else:
        options = replace(options, group=None)
        corpus = file_corpus(read_file(source, options), options, need_labels=False, known=labels)
    return _without_blanks(corpus, "label")


def corpus_language(source: str | Path) -> str | None:
    """A named corpus's language code; None for a file."""
    return found[0].language if (found := find_corpus(source)) else None


def _splits(entry: Entry, split: str | None, usual: Sequence[str], labels: Sequence[str] = ()) -> Corpus:
    if split is None:
        return named_corpus(entry, usual or list(entry.parts), entry.name, labels)
    return named_corpus(
        entry, list(entry.parts) if split == "all" else [split], f"{entry.name}:{split}", labels
    )


def _without_blanks(corpus: Corpus, what: str) -> Corpus:
    cells = corpus.texts if what == "text" else corpus.labels
    blank = [row for row, cell in enumerate(cells) if not cell.strip()]
    if what == "label" and len(blank) == len(cells):
        return replace(corpus, labels=())
    if not blank:
        return corpus
    examples = ", ".join(corpus.ids[row] for row in blank[:5]) + ", …" * (len(blank) > 5)
    note = f"{corpus.name}: left out {count_rows(len(blank))} without a {what} (id {examples})."
    kept = corpus.take(row for row, cell in enumerate(cells) if cell.strip())
    return replace(kept, notes=(*corpus.notes, note))
