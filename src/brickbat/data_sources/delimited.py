"""CSV, TSV, plain text and fastText's format."""

import csv
import re
from collections.abc import Iterator, Sequence

from brickbat.data_sources.cells import unguard
from brickbat.data_sources.column_names import names_a_column
from brickbat.data_sources.decoding import BYTE_ORDER_MARK, Lines
from brickbat.data_sources.dialects import Dialect, declared_separator, detect_dialect
from brickbat.data_sources.grids import Numbered, grid_table, no_rows, without_trailing_blanks
from brickbat.data_sources.limits import MAX_CELL_CHARACTERS
from brickbat.data_sources.options import ReadOptions
from brickbat.data_sources.table import Table
from brickbat.errors import InputError

_FASTTEXT_LINE = re.compile(r"__label__([^\s,;]+)\s+")


def read_delimited(
    lines: Lines, suffix: str, options: ReadOptions, notes: Sequence[str], guarded: bool
) -> Table:
    """`guarded` says whether brickbat may have written the file, and so put apostrophes before formulas."""
    first = next(iter(lines), None)
    if first is None:
        raise no_rows(lines.name)
    if _FASTTEXT_LINE.match(first):
        return Table.of(lines.name, ["label", "text"], _fasttext_rows(lines), notes=notes)
    dialect = detect_dialect(lines, suffix, options)
    if dialect is not None:
        return grid_table(lines.name, _records(lines, dialect, guarded), options, notes)
    has_header = names_a_column(first, options)
    rows = without_trailing_blanks([line.rstrip("\r\n")] for line in lines)
    return Table.of(lines.name, next(rows) if has_header else ["text"], rows, has_header, notes)


def _fasttext_rows(lines: Lines) -> Iterator[list[str]]:
    for number, line in enumerate(lines, 1):
        match = _FASTTEXT_LINE.match(line)
        label, text = (match[1], line[match.end() :]) if match else ("", line)
        if _FASTTEXT_LINE.match(text):
            raise InputError(
                f"{lines.name}, line {number}: has several labels. Keep one __label__ to a line."
            )
        if line.strip():
            yield [label, text.rstrip("\r\n")]


def _records(lines: Lines, dialect: Dialect, guarded: bool) -> Iterator[Numbered]:
    last_line, start = "", 1

    def remembering() -> Iterator[str]:
        nonlocal last_line
        for number, line in enumerate(lines, 1):
            last_line = line.removeprefix(BYTE_ORDER_MARK) if number == start else line
            yield last_line

    reader = dialect.reader(remembering())
    while True:
        start = reader.line_num + 1
        try:
            row = next(reader, None)
        except csv.Error as error:
            if reader.line_num > start or "field limit" in str(error):
                raise _unparsable(f"{lines.name}, line {start}", error) from None
            row = _typed_by_hand(last_line, dialect)
        if row is None:
            return
        if start > 1 or not declared_separator(last_line):
            yield start, [unguard(cell) if "'" in cell else cell for cell in row] if guarded else row


def _typed_by_hand(line: str, dialect: Dialect) -> list[str]:
    """The cells of a line whose quotes belong to the text (`"Hi" he said`) or are padded (`"Hi" ,NOT`)."""
    separator, padding = re.escape(dialect.separator), " *" if dialect.spaced else ""
    cell = f'{padding}((?:"[^"]*+")*+[^{separator}]*+){separator}'
    return list(map(_without_enclosing_quotes, re.findall(cell, line.rstrip("\r\n") + dialect.separator)))


def _without_enclosing_quotes(cell: str) -> str:
    core = cell.rstrip(" ")
    return core[1:-1].replace('""', '"') if len(core) > 1 and core[0] == core[-1] == '"' else cell


def _unparsable(place: str, error: csv.Error) -> InputError:
    if "field limit" in str(error):
        return InputError(
            f"{place}: a text passes the limit of {MAX_CELL_CHARACTERS:,} characters, or a quote is never "
            "closed. Shorten the text, or close the quote."
        )
    return InputError(
        f"{place}: a quote opens here and is not closed at the end of its cell. "
        'Put double quotes around the whole text and write each quote inside it twice ("").'
    )
