"""Reading the splits of a catalogue entry."""

import io
import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import fields, replace
from itertools import compress
from pathlib import Path

from brickbat.corpora.catalogue import Entry, Part
from brickbat.corpora.columns import (
    asked_column,
    column_of,
    id_column,
    label_column,
    label_columns,
    post_column,
    text_column,
    with_nested_columns,
)
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.labelling import with_labels
from brickbat.corpora.labels import label_key, read_labels, unify_spellings
from brickbat.corpora.renaming import relabelled
from brickbat.corpora.selection import Selection, marked_for_test, split_column
from brickbat.corpora.votes import gather_votes
from brickbat.errors import InputError
from brickbat.notes import Caveat, MethodNote, Note
from brickbat.tables.cells import as_number, cell_text, shown
from brickbat.tables.options import ReadOptions
from brickbat.tables.reading import read_file, read_stream
from brickbat.tables.table import Table
from brickbat.tables.unpacking import Lines, open_unpacked, read_archive


def named_corpus(
    entry: Entry, splits: Sequence[str], name: str, options: ReadOptions, known: Sequence[str] = ()
) -> Corpus:
    """The rows of `splits`, one after the other, without those whose label the entry drops."""
    entry.require(*splits)
    pieces: list[Corpus] = []
    for split in splits:
        for part in entry.parts[split]:
            pieces.append(_read_part(entry, part, split == "test", options, sum(map(len, pieces))))
    notes = [Note(entry.note), Caveat(entry.caveat), *(note for piece in pieces for note in piece.notes)]
    if {"train", "dev"} <= set(splits):
        notes.append(MethodNote(f"{name}: the published train and dev rows were merged."))
    corpus = Corpus.joined(name, pieces)
    spelling = unify_spellings(corpus.labels if corpus.exclusive else (), [*entry.labels, *known])
    meanings = {
        spelling.get(label, label): (meanings,) if isinstance(meanings, str) else tuple(meanings)
        for label, meanings in entry.labels.items()
    }
    return replace(relabelled(corpus, spelling), meanings=meanings, notes=tuple(filter(None, notes)))


def part_table(entry: Entry, part: Part) -> Table:
    """The rows of a part's file that its `where` keeps."""
    path, options = entry.root / part.file, _options(part)
    if part.lines:
        return Table.of(str(path), ["text"], ([line] for line in _lines(path, options)))
    table = _archive_table(path, part) if part.member else read_file(path, options, guarded=False)
    table = with_nested_columns(table, options, labelled=True)
    return replace(table, rows=Selection(table, options).rows())


def _options(part: Part) -> ReadOptions:
    return ReadOptions(
        **{it.name: getattr(part, it.name) for it in fields(ReadOptions) if hasattr(part, it.name)}
    )


def _lines(path: Path, options: ReadOptions) -> list[str]:
    with ExitStack() as stack:
        file, _ = open_unpacked(path, str(path), stack)
        return [line.rstrip("\r\n") for line in stack.enter_context(closing(Lines(file, str(path), options)))]


def _archive_table(path: Path, part: Part) -> Table:
    """The archive's table, with a text for each row that has a file `ID.txt` in `texts_folder`."""
    contents = read_archive(path)
    if part.member not in contents:
        raise InputError(f"{path}: does not hold {part.member}. Use the file as it was published.")
    with ExitStack() as stack:
        file = io.BytesIO(contents[part.member])
        table = read_stream(file, str(path), Path(part.member).suffix, _options(part), False, stack)
        rows = list(table.rows)
    if part.texts_folder is None:
        return Table.of(table.name, table.columns, rows)
    at = column_of(table, part.id or "1")
    texts = (contents.get(f"{part.texts_folder}/{row[at]}.txt") for row in rows)
    joined = ([*row, cell_text(text)] for row, text in zip(rows, texts, strict=True) if text is not None)
    return Table.of(table.name, [*table.columns, "text"], joined)


def _read_part(entry: Entry, part: Part, testing: bool, asked: ReadOptions, rows_before: int) -> Corpus:
    table, options = part_table(entry, part), _options(part)
    several = label_columns(table, options)
    named = {
        "text": part.text,
        "id": part.id,
        "group": part.group or part.original,
        "annotator": part.annotator,
    }
    named |= {} if several else {"label": part.label}
    named |= {f"score {label}": name for label, name in part.scores.items()}
    named |= {f"deviation {place}": name for place, name in enumerate(part.deviations)}
    columns = {role: column_of(table, name) for role, name in named.items() if name}
    columns.setdefault("text", text_column(table, options))
    if not (part.label or part.labels_file or part.scores):
        columns["label"] = label_column(table, options)
    found = {
        "id": post_column(table, options, columns["text"]) if part.annotator else id_column(table, options),
        "split": None if part.where else split_column(table, options),
        "by": asked_column(table, "by", asked),
    }
    columns |= {role: column for role, column in found.items() if column is not None}
    selection = Selection(table, asked)
    cells = selection.cells(columns | {str(at): at for at in several})
    ids = tuple(cells.get("id") or (str(rows_before + int(row)) for row in cells["row"]))
    notes, slices = (*table.notes, *selection.notes()), tuple(map(str.strip, cells.get("by", ())))
    corpus = Corpus(
        table.name, ids, tuple(cells["text"]), (), _groups(part, cells, ids), notes=notes, slices=slices
    )
    if part.scores:
        scores = zip(
            *([as_number(it) or 0 for it in cells[f"score {label}"]] for label in part.scores), strict=True
        )
        corpus = replace(corpus, labels=tuple(list(part.scores)[row.index(max(row))] for row in scores))
    elif part.labels_file:
        corpus = replace(corpus, labels=tuple(_separate_labels(entry.root / part.labels_file, part, ids)))
    else:
        own = {at: cells[str(at)] for at in several} or {columns["label"]: cells["label"]}
        read = with_labels(corpus, table, own, bool(several), options, [*entry.labels, *part.drop])
        corpus = replace(read, notes=notes)
    corpus = relabelled(corpus, part.rename)
    marks = marked_for_test(cells["split"], table, columns["split"], options) if "split" in columns else []
    elsewhere = [it != testing for it in marks] if any(marks) and not all(marks) else [False] * len(corpus)
    corpus = corpus.leaving_out(elsewhere, "of another split")
    unreliable = compress(_unreliable(entry, part, cells), (not it for it in elsewhere))
    corpus = corpus.leaving_out(unreliable, "whose label is not reliable")
    if part.annotator:
        corpus = gather_votes(corpus, list(compress(cells["annotator"], (not it for it in elsewhere))))[0]
    return _with_known_labels(entry, part, corpus)


def _unreliable(entry: Entry, part: Part, cells: dict[str, list[str]]) -> Iterator[bool]:
    """Whether each row's class can change when a mean score moves by its deviation (Ibrahim et al.)."""
    if not part.deviations:
        return
    means = [f"score {label}" for label in part.scores] or ["label"] * (part.threshold is not None)
    if len(means) != len(part.deviations):
        raise InputError(
            f'{entry.name}: "deviations" needs a column for each of "scores", or for a "threshold".'
        )

    def numbers(role: str) -> list[float]:
        return [math.nan if (number := as_number(cell)) is None else number for cell in cells[role]]

    ranges = [zip(numbers(role), numbers(f"deviation {at}"), strict=True) for at, role in enumerate(means)]
    threshold = [] if part.threshold is None else [(part.threshold, 0.0)]
    for own in zip(*ranges, strict=True):
        *rivals, (best, deviation) = sorted([*own, *threshold])
        yield not all(mean + spread < best - deviation for mean, spread in rivals)


def _separate_labels(path: Path, part: Part, ids: Sequence[str]) -> list[str]:
    if part.labels_optional and not path.exists():
        return []
    options = ReadOptions(threshold=part.threshold, encoding=part.encoding, header=False)
    table = read_file(path, options, guarded=False)
    if part.lines:
        lines = _lines(path, options)
        if len(lines) != len(ids):
            raise InputError(
                f"{path}: has {len(lines):,} labels for {len(ids):,} texts. Get both files again."
            )
        by_id = dict(zip(ids, lines, strict=True))
    else:
        by_id = {cell_text(row[0]): cell_text(row[-1]) for row in table.rows}
    if absent := [it for it in ids if it not in by_id]:
        raise InputError(f"{path}: has no label for the id {shown(absent[0])}. Get the file again.")
    return read_labels([by_id[it] for it in ids], table, -1, options, part.drop)[0]


def _groups(part: Part, cells: dict[str, list[str]], ids: Sequence[str]) -> tuple[str, ...]:
    if part.group_before:
        return tuple(it.partition(part.group_before)[0] for it in ids)
    if part.original:
        pairs = zip(ids, cells["group"], strict=True)
        return tuple(own if original in ("", "-1") else original for own, original in pairs)
    return tuple(cells.get("group", ()))


def _with_known_labels(entry: Entry, part: Part, corpus: Corpus) -> Corpus:
    known, dropped = set(map(label_key, entry.labels)), set(map(label_key, part.drop))
    if not corpus.exclusive:
        return relabelled(corpus, dict.fromkeys(part.drop, ""))
    keys = {label: label_key(label) for label in set(corpus.labels)}
    for row, label in enumerate(corpus.labels, 1):
        if known and keys[label] and keys[label] not in known and keys[label] not in dropped:
            raise InputError(
                f"{corpus.name}, row {row}: {shown(label)} is not a label of {entry.name} "
                f"({', '.join(entry.labels)}). Correct the file, or add the label to the .toml file."
            )
    return corpus.leaving_out(
        (keys[it] in dropped for it in corpus.labels), f"labelled {' or '.join(part.drop)}"
    )
