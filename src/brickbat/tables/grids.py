"""From a sheet as people lay it out (titles, gaps, a header or none) to a table."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from brickbat.errors import InputError
from brickbat.notes import Note
from brickbat.tables.cells import as_number, cell_text, shown
from brickbat.tables.names import HEADING, LABEL_VALUE, is_text_name, name_key, names_a_column
from brickbat.tables.options import AUTOMATIC, ReadOptions
from brickbat.tables.table import Row, Table, check_width, no_rows

#: A row with its line in the file, or its number in the sheet.
Numbered = tuple[int, Row]
_HEAD_ROWS = 200
_TITLE_ROWS = 20
#: Punctuation and mentions that no column's name has, or a clause in a script without spaces.
_SENTENCE_SIGN = re.compile(r"[!,@，。！]|[\u3040-\u9fff]{8}")


def grid_table(name: str, grid: Iterable[Numbered], options: ReadOptions) -> Table:
    rest = iter(grid)
    head: list[Numbered] = []
    for number, row in islice(_from_first_filled(rest), _HEAD_ROWS):
        check_width(name, len(row))
        head.append((number, row))
    if not head:
        raise no_rows(name)
    filled = [index for index, (_, row) in enumerate(head) if not _is_blank(row)]
    cells = [[cell_text(cell) for cell in head[index][1]] for index in filled]
    first, has_header = _first_row(cells, options)
    line = head[filled[first]][0]
    has_header = has_header if options.header is None else options.header
    if has_header is None:
        raise InputError(
            f"{name}, line {line}: cannot tell whether {', '.join(map(shown, cells[first][:5]))} is a header "
            f"or a post. If it is a header, add {options.typed('header', 'yes')}\n"
            f"If it is a post, add {options.typed('header', 'no')}"
        )
    notes = [Note(f"{name}: skipped the title above line {line}.")] if first else []
    if has_header:
        columns = cells[first]
    else:
        width = Counter(map(len, cells[first:])).most_common(1)[0][0]
        columns = ["text"] if width == 1 else [f"column_{number}" for number in range(1, width + 1)]
    body = chain(head[filled[first] + has_header :], rest)
    if len(columns) == 1:
        rows = without_trailing_blanks(row or [""] for _, row in body)
    else:
        rows = _data_rows(name, body, columns)
    return Table.of(name, columns, rows, has_header, notes)


def without_trailing_blanks(rows: Iterable[Row]) -> Iterator[Row]:
    """In a single column a blank is a row with no text, except at the end of the file."""
    blanks = 0
    for row in rows:
        if row[0] in ("", None):
            blanks += 1
            continue
        yield from ([""] for _ in range(blanks))
        blanks = 0
        yield row


def _is_blank(row: Row) -> bool:
    for cell in row:  # noqa: SIM110 (runs for every row, and a generator doubles its cost)
        if cell is not None and (not isinstance(cell, str) or cell.strip()):
            return False
    return True


def _from_first_filled(grid: Iterator[Numbered]) -> Iterator[Numbered]:
    return chain(islice((entry for entry in grid if not _is_blank(entry[1])), 1), grid)


def _first_row(rows: list[list[str]], options: ReadOptions) -> tuple[int, bool | None]:
    """Where the table starts below any title, and whether it starts with a header. None if that is unsure."""
    counts = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter(sorted(counts, reverse=True)).most_common(1)[0][0]
    named = [
        index
        for index, row in enumerate(rows[:_TITLE_ROWS])
        if any(names_a_column(cell, options) for cell in row) and _could_be_names(row, rows[index + 1 :])
    ]
    if named:
        best = max(named, key=lambda index: min(counts[index], usual))
        full_rows_above = sum(count >= usual for count in counts[:best])
        # Below several full rows, or in one column, a cell "comment" is somebody's post.
        if full_rows_above == 0 or (
            full_rows_above < 4 and usual > 1 and _is_plainly_header(rows[best], options)
        ):
            return best, True
    first = next((index for index, count in enumerate(counts[:_TITLE_ROWS]) if count >= min(usual, 2)), 0)
    if (verdict := _is_header(rows[first], rows[first + 1 :])) is not False or options.header:
        return first, verdict
    # With no header, a padded first row with one cell may be a post without a label, so it stays.
    return next((index for index in range(first) if len(rows[index]) == len(rows[first])), first), False


def _is_plainly_header(row: list[str], options: ReadOptions) -> bool:
    return sum(names_a_column(cell, options) for cell in row) > 1


def _columns_below(row: list[str], below: list[list[str]]) -> Iterator[tuple[str, list[str]]]:
    """Each filled cell with the cells under it, less the repeats that a header may have."""
    keys = _keys(row)
    others = [other for other in map(_keys, below) if other != keys or len(keys) == 1]
    for column, key in enumerate(keys):
        if key:
            yield key, [other[column] for other in others if column < len(other) and other[column]]


def _could_be_names(row: list[str], below: list[list[str]]) -> bool:
    """False for a post such as "comment" beside a label that the rows below have too."""
    recurring = [values.count(cell) > 1 for cell, values in _columns_below(row, below)]
    return len(recurring) != 2 or not any(recurring) or _is_plainly_header(row, AUTOMATIC)


def _is_header(row: list[str], below: list[list[str]]) -> bool | None:
    columns = list(_columns_below(row, below))
    if below and [cell for cell, _ in columns] == [str(number) for number in range(max(len(columns), 2))]:
        return True  # As pandas names columns that have no names.
    if any(as_number(cell) is not None or _shape(cell) in map(_shape, values) for cell, values in columns):
        return False
    if any(_are_numbers(values) for _, values in columns):
        return True
    if not below or _reads_as_labelled_post(columns):
        return False
    odd = [(cell, values) for cell, values in columns if _would_stand_out(cell, values)]
    if not odd and (len(columns) == 1 or any(len(it.split()) > 2 or len(it) > 30 for it, _ in columns)):
        return False
    # A short post beside a rare label looks no different, so a header needs a sign of its own.
    titled = any(
        HEADING.fullmatch(name_key(cell)) or is_text_name(cell.split("_")[-1]) for cell, _ in columns
    )
    asks = any(len(cell.split()) > 2 + max(len(it.split()) for it in values) for cell, values in odd)
    return titled or asks or sum(len(set(values)) <= len(values) / 3 for _, values in odd) > 1 or None


def _shape(cell: str) -> str:
    """What the ids `A1` and `A27` share."""
    return re.sub(r"\d+", "0", cell[:100])


def _are_numbers(values: list[str]) -> bool:
    """Or dates, or codes: all of one shape, with digits."""
    shapes = set(map(_shape, values))
    uniform = len(values) > 2 and len(shapes) == 1 and all("0" in it and it.count(" ") < 2 for it in shapes)
    return uniform or (bool(values) and all(as_number(value) is not None for value in values))


def _reads_as_labelled_post(columns: list[tuple[str, list[str]]]) -> bool:
    """Whether a row has a usual label, or one post beside single words. Its label need not recur."""
    if any(LABEL_VALUE.fullmatch(cell) for cell, _ in columns):
        return True
    posts = [cell for cell, _ in columns if _reads_as_post(cell)]
    return len(posts) == 1 and all(cell in posts or " " not in cell for cell, _ in columns)


def _reads_as_post(cell: str) -> bool:
    words = cell.split()
    if len(words) <= 5 and any(map(is_text_name, words)):  # "Text of the comment"
        return False
    return len(words) > 3 or _SENTENCE_SIGN.search(cell) is not None


def _would_stand_out(cell: str, values: list[str]) -> bool:
    """Whether `cell` is a word above a few recurring values, or above sentences."""
    above_sentences = cell.isidentifier() and all(" " in value for value in values)
    return len(values) >= 8 and (above_sentences or len(set(values)) <= len(values) / 3)


def _keys(row: Row) -> list[str]:
    return [cell_text(cell).strip().casefold() for cell in row]


def _data_rows(name: str, body: Iterable[Numbered], columns: list[str]) -> Iterator[Row]:
    width, header = len(columns), _keys(columns)
    marker = next(index for index, key in enumerate(header) if key)
    for number, row in body:
        if _is_blank(row):
            continue
        if len(row) != width:
            if not _is_blank(row[width:]):
                raise InputError(
                    f"{name}, line {number}: has {len(row)} cells where the table has {width} columns, "
                    f"starting {shown(cell_text(row[0]))}. Put double quotes around a text that holds the "
                    "separator, or name the extra column in the header."
                )
            row = row[:width] + [""] * (width - len(row))
        cell = row[marker]
        if not (type(cell) is str and cell.strip().casefold() == header[marker] and _keys(row) == header):
            yield row
