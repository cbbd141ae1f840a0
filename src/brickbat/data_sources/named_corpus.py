"""Reading the splits of a catalogue entry."""

import io
import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path

from brickbat.data_sources.archives import read_archive
from brickbat.data_sources.catalogue import Entry, Part
from brickbat.data_sources.cells import as_number, cell_text, shown
from brickbat.data_sources.columns import asked_column, id_column, label_column, text_column
from brickbat.data_sources.corpus import Corpus
from brickbat.data_sources.decoding import Lines
from brickbat.data_sources.file_corpus import count_rows, numbered, read_columns
from brickbat.data_sources.files import read_file, read_stream
from brickbat.data_sources.labels import label_key, threshold_scores, unify_spellings
from brickbat.data_sources.options import AUTOMATIC, ReadOptions
from brickbat.data_sources.table import Table
from brickbat.data_sources.unpacking import open_unpacked
from brickbat.errors import InputError


def named_corpus(entry: Entry, splits: Sequence[str], name: str, known: Sequence[str] = ()) -> Corpus:
    """The rows of `splits`, one after the other, without those whose label the entry drops."""
    entry.require(*splits)
    pieces: list[Corpus] = []
    for part in (part for split in splits for part in entry.parts[split]):
        pieces.append(_read_part(entry, part, first_number=sum(map(len, pieces)) + 1))
    cells = [cell for piece in pieces for cell in piece.labels or [""] * len(piece)]
    spelling = unify_spellings(cells, [*entry.labels, *known])
    grouped = any(piece.groups for piece in pieces)
    return Corpus(
        name,
        ids=tuple(chain.from_iterable(piece.ids for piece in pieces)),
        texts=tuple(chain.from_iterable(piece.texts for piece in pieces)),
        labels=tuple(spelling[cell] for cell in cells),
        groups=tuple(it for piece in pieces for it in piece.groups or [""] * len(piece)) if grouped else (),
        meanings={
            spelling.get(label, label): (meanings,) if isinstance(meanings, str) else tuple(meanings)
            for label, meanings in entry.labels.items()
        },
        notes=(*filter(None, [entry.note]), *(note for piece in pieces for note in piece.notes)),
    )


def part_table(entry: Entry, part: Part) -> Table:
    """The rows of a part's file that its `where` keeps."""
    path = entry.root / part.file
    if part.lines:
        return Table.of(str(path), ["text"], ([line] for line in _lines(path, part.encoding)))
    table = _archive_table(path, part) if part.member else read_file(path, _options(part), guarded=False)
    wanted = [(column_of(table, name), set(map(label_key, values))) for name, values in part.where.items()]
    rows = (row for row in table.rows if all(label_key(cell_text(row[at])) in keys for at, keys in wanted))
    return replace(table, rows=rows) if wanted else table


def column_of(table: Table, name: str) -> int:
    column = asked_column(table, "text", ReadOptions(text=name, hints=True))
    if column is None:
        raise InputError(f"{table.name}: has no column {shown(str(name))}. Use the file as it was published.")
    return column


def _options(part: Part) -> ReadOptions:
    return ReadOptions(part.text, part.label, part.id, part.group, encoding=part.encoding)


def _lines(path: Path, encoding: str | None) -> list[str]:
    with ExitStack() as stack:
        file, _ = open_unpacked(path, str(path), stack)
        return [line.rstrip("\r\n") for line in Lines(file, str(path), encoding, stack)]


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


def _read_part(entry: Entry, part: Part, first_number: int) -> Corpus:
    table, options = part_table(entry, part), _options(part)
    named = {"text": part.text, "label": part.label, "id": part.id, "group": part.group or part.original}
    named |= {f"score {label}": name for label, name in part.scores.items()}
    named |= {f"deviation {place}": name for place, name in enumerate(part.deviations)}
    columns = {role: column_of(table, name) for role, name in named.items() if name}
    columns.setdefault("text", text_column(table, options))
    if not (part.label or part.labels_file or part.scores):
        columns["label"] = label_column(table, options)
    if (found := id_column(table, options)) is not None:
        columns["id"] = found
    cells = dict(zip(columns, read_columns(table, list(columns.values())), strict=True))
    ids = tuple(cells["id"]) if "id" in cells else numbered(len(cells["text"]), first_number)
    labels = _labels(entry, part, cells, ids)
    corpus = Corpus(table.name, ids, tuple(cells["text"]), labels, _groups(part, cells, ids))
    return _with_known_labels(entry, part, _reliable(entry, part, corpus, cells))


def _reliable(entry: Entry, part: Part, corpus: Corpus, cells: dict[str, list[str]]) -> Corpus:
    """The rows whose class stays when each mean score moves by its deviation (Ibrahim et al.)."""
    if not part.deviations:
        return corpus
    means = [f"score {label}" for label in part.scores] or ["label"] * (part.threshold is not None)
    if len(means) != len(part.deviations):
        raise InputError(
            f'{entry.name}: "deviations" needs a column for each of "scores", or for a "threshold".'
        )

    def numbers(role: str) -> list[float]:
        return [math.nan if (number := as_number(cell)) is None else number for cell in cells[role]]

    ranges = [zip(numbers(role), numbers(f"deviation {at}"), strict=True) for at, role in enumerate(means)]
    threshold = [] if part.threshold is None else [(part.threshold, 0.0)]
    kept = []
    for row, own in enumerate(zip(*ranges, strict=True)):
        *rivals, (best, deviation) = sorted([*own, *threshold])
        if all(mean + spread < best - deviation for mean, spread in rivals):
            kept.append(row)
    note = f"{entry.name}: left out {count_rows(len(corpus) - len(kept))} whose label is not reliable."
    return replace(corpus.take(kept), notes=(*corpus.notes, note))


def _labels(entry: Entry, part: Part, cells: dict[str, list[str]], ids: Sequence[str]) -> tuple[str, ...]:
    if part.scores:
        rows = zip(*(cells[f"score {label}"] for label in part.scores), strict=True)
        scores = ([as_number(cell) or 0 for cell in row] for row in rows)
        names = list(part.scores)
        return tuple(names[row.index(max(row))] for row in scores)
    labels = (
        _separate_labels(entry.root / part.labels_file, part, ids) if part.labels_file else cells["label"]
    )
    classes = threshold_scores(labels, part.threshold, str(entry.root / part.file))
    return tuple(part.rename.get(label, label) for label in classes)


def _separate_labels(path: Path, part: Part, ids: Sequence[str]) -> Sequence[str]:
    if part.labels_optional and not path.exists():
        return ()
    if part.lines:
        labels = _lines(path, part.encoding)
        if len(labels) != len(ids):
            raise InputError(
                f"{path}: has {len(labels):,} labels for {len(ids):,} texts. Get both files again."
            )
        return labels
    table = read_file(path, AUTOMATIC, guarded=False)
    by_id = {cell_text(row[0]): cell_text(row[-1]) for row in table.rows}
    if absent := [it for it in ids if it not in by_id]:
        raise InputError(f"{path}: has no label for the id {shown(absent[0])}. Get the file again.")
    return [by_id[it] for it in ids]


def _groups(part: Part, cells: dict[str, list[str]], ids: Sequence[str]) -> tuple[str, ...]:
    if part.group_before:
        return tuple(it.partition(part.group_before)[0] for it in ids)
    if part.original:
        pairs = zip(ids, cells["group"], strict=True)
        return tuple(own if original in ("", "-1") else original for own, original in pairs)
    return tuple(cells.get("group", ()))


def _with_known_labels(entry: Entry, part: Part, corpus: Corpus) -> Corpus:
    known, dropped = set(map(label_key, entry.labels)), set(map(label_key, part.drop))
    keys = {label: label_key(label) for label in set(corpus.labels)}
    for row, label in enumerate(corpus.labels, 1):
        if known and keys[label] and keys[label] not in known and keys[label] not in dropped:
            raise InputError(
                f"{corpus.name}, row {row}: {shown(label)} is not a label of {entry.name} "
                f"({', '.join(entry.labels)}). Correct the file, or add the label to the .toml file."
            )
    kept = [row for row, label in enumerate(corpus.labels) if keys[label] not in dropped]
    if len(kept) == len(corpus.labels):
        return corpus
    note = f"{entry.name}: left out {count_rows(len(corpus) - len(kept))} labelled {' or '.join(part.drop)}."
    return replace(corpus.take(kept), notes=(*corpus.notes, note))
