"""CSV, TSV, plain text and fastText's format.

A separator and quoting are judged by the header they find and by how many rows they break. CleverCSV is
twelve times slower on posts, takes "/" for an escape character in some, and cuts a column at its spaces.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from brickbat.errors import InputError
from brickbat.tables.cells import unguard
from brickbat.tables.grids import Numbered, grid_table, without_trailing_blanks
from brickbat.tables.names import names_a_column
from brickbat.tables.options import ReadOptions
from brickbat.tables.table import MAX_CELL_CHARACTERS, Table
from brickbat.tables.unpacking import BYTE_ORDER_MARK, Lines

#: The csv module needs a separator, so a table of one column gets a character that no text holds.
NO_SEPARATOR = "\udfff"
_SEPARATORS = "\t,;|"
_TITLE_LINES = 20
_QUOTED_CELL = re.compile(r'[\s\ufeff]*"(?:[^"]|"")*+"\s*')


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool = True
    backslashes: bool = False
    #: Whether a space follows each separator.
    spaced: bool = False

    def reader(self, lines: Iterable[str]) -> Any:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            escapechar="\\" if self.backslashes else None,
            skipinitialspace=self.spaced,
            strict=True,
        )


def declared_separator(line: str) -> str | None:
    """The separator in Excel's first line `sep=;`."""
    match = re.match(r'"?sep=(.)"?[,;\t]*\s*$', line, re.IGNORECASE)
    return match[1] if match else None


def detect_dialect(lines: Lines, suffix: str, options: ReadOptions) -> Dialect | None:
    """The table's dialect; None for plain text, a post to a line. Only quoting can need the whole file."""
    head = lines.head
    tabular = suffix in (".csv", ".tsv", ".tab")
    separator = declared_separator(head[0]) or _separator(head, suffix, tabular, options)
    if separator is None:
        quoted = Dialect(NO_SEPARATOR)
        headed = names_a_column(head[0], options)
        return quoted if tabular or (headed and not _widths(lines, quoted)[0]) else None
    split = [line for line in head if separator in line]
    plain = Dialect(separator, spaced=bool(split) and all(_is_spaced(line, separator) for line in split))
    readings = [plain]
    if any('\\"' in line for line in head):
        readings.append(replace(plain, backslashes=True))
    # Only tabs are commonly written without quoting, and the first sign of that may come late.
    if separator == "\t" and split and _has_loose_quotes(lines, split[0]):
        return min([replace(plain, quoted=False), *readings], key=lambda it: _misfits(lines, it))
    return min(readings, key=lambda it: _misfits(head, it))


def _separator(head: list[str], suffix: str, tabular: bool, options: ReadOptions) -> str | None:
    fits = {separator: _fit(head, separator) for separator in _SEPARATORS}
    preferred = "," if suffix == ".csv" else "\t"
    ranked = sorted(fits, key=lambda it: (fits[it], it == preferred), reverse=True)
    if names_a_column(head[0], options) and not any(it in head[0] for it in _SEPARATORS):
        # A lone name is the header of one column, unless it is a title above a wider header.
        wider = (it for it in ranked if fits[it] > 0.5 and _has_header(head[1:4], it, options))
        return next(wider, None)
    for separator in ranked:
        # A post such as "Nice post, text me" must not pass for a header far down a list of posts.
        if _has_header(head[: _TITLE_LINES if fits[separator] > 0.3 else 1], separator, options) and (
            tabular or fits[separator] > 0.5
        ):
            return separator
    if fits["\t"] > 0.8:
        return "\t"
    best = ranked[0]
    # In prose a space follows each comma. Before a label it does not.
    unspaced = sum(best in line and not _is_spaced(line, best) for line in head)
    if tabular:
        # One or two posts can have the same number of commas by chance.
        regular = fits[best] > 0.9 and len(head) > 2
        return best if regular or (fits[best] > 0.5 and unspaced > len(head) / 2) else None
    return best if len(head) > 2 and fits[best] > 0.9 and unspaced > len(head) / 2 else None


def _has_header(lines: list[str], separator: str, options: ReadOptions) -> bool:
    rows = (line.split(separator) for line in lines if separator in line)
    return any(names_a_column(cell, options) for row in rows for cell in row[:100])


def _is_spaced(line: str, separator: str) -> bool:
    """Whether a space follows each separator outside quotes."""
    pieces = '"'.join(line.split('"')[::2]).rstrip().split(separator)[1:]
    return separator != "\t" and {piece[:1] for piece in pieces} - {"", '"'} == {" "}


def _widths(lines: Iterable[str], dialect: Dialect) -> Counter[int]:
    """How many rows have each number of cells. A row that cannot be parsed counts as width 0."""
    widths: Counter[int] = Counter()
    reader = dialect.reader(lines)
    while True:
        try:
            widths.update(map(len, filter(any, reader)))
            return widths
        except csv.Error:
            widths[0] += 1


def _misfits(lines: Iterable[str], dialect: Dialect) -> int:
    widths = _widths(lines, dialect)
    return widths.total() - _regular(widths)


def _regular(widths: Counter[int]) -> int:
    return max((rows for width, rows in widths.items() if width > 1), default=0)


def _fit(head: list[str], separator: str) -> float:
    """The share of rows that `separator` cuts into the same number of cells, at the best quoting."""
    readings = (Dialect(separator), Dialect(separator, spaced=True), Dialect(separator, quoted=False))
    return max(_regular(widths) / max(widths.total(), 1) for widths in (_widths(head, it) for it in readings))


def _has_loose_quotes(lines: Iterable[str], first_row: str) -> bool:
    """Whether some cell holds a quote in a way that no CSV writer would leave it."""
    if all(_QUOTED_CELL.fullmatch(cell) for cell in first_row.split("\t")):
        return False
    cells = (cell for line in lines if '"' in line for cell in line.split("\t") if '"' in cell)
    return not all(_QUOTED_CELL.fullmatch(cell) for cell in cells)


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
