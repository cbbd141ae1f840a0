"""CSV, TSV, plain text and fastText's format."""

import csv
import re
from collections.abc import Iterator
from typing import Any

from brickbat.errors import InputError
from brickbat.tables.cells import unguard
from brickbat.tables.dialects import Dialect, declared_separator, detect_dialect
from brickbat.tables.grids import Numbered, grid_table, without_trailing_blanks
from brickbat.tables.names import names_a_column
from brickbat.tables.options import ReadOptions
from brickbat.tables.table import MAX_CELL_CHARACTERS, Table
from brickbat.tables.unpacking import BYTE_ORDER_MARK, Lines

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__([^\s,;]+)(?:\s+|$)")
_FASTTEXT_LINE = re.compile(r"^__label__[^\s,;]+\s|\s__label__[^\s,;]+\s*$")


def read_delimited(lines: Lines, suffix: str, options: ReadOptions, guarded: bool) -> Table:
    """`guarded` says whether brickbat may have written the file, and so put apostrophes before formulas."""
    if _FASTTEXT_LINE.search(lines.head[0]):
        return Table.of(lines.name, ["label", "text"], map(_fasttext_row, filter(str.strip, lines)))
    if dialect := detect_dialect(lines, suffix, options):
        return grid_table(lines.name, _records(lines, dialect, guarded), options)
    has_header = names_a_column(lines.head[0], options) if options.header is None else options.header
    rows = without_trailing_blanks([line.rstrip("\r\n")] for line in lines)
    columns = next(row for row in rows if row[0].strip()) if has_header else ["text"]
    return Table.of(lines.name, columns, rows, has_header)


def _fasttext_row(line: str) -> list[Any]:
    """fastText takes a label wherever it stands in the line."""
    return [_FASTTEXT_LABEL.findall(line) or "", _FASTTEXT_LABEL.sub("", line).strip()]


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
