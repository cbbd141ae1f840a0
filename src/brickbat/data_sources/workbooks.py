"""Reading Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from brickbat.data_sources.cells import cell_text
from brickbat.data_sources.column_names import is_text_name, names_a_column
from brickbat.data_sources.grids import grid_table, no_rows
from brickbat.data_sources.limits import MAX_DOCUMENT_BYTES, MAX_SHEET_CELLS, check_unpacked_size, check_width
from brickbat.data_sources.options import ReadOptions
from brickbat.data_sources.table import Row, Table
from brickbat.data_sources.unpacking import BLOCK, UNPACKING_ERRORS, size_of
from brickbat.errors import InputError

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})([0-9]{1,7})"[^<>/]{0,100}><(?!/)')


def read_workbook(file: IO[bytes], name: str, options: ReadOptions) -> Table:
    sheets = _filled_sheets(file, name)
    if not sheets:
        raise no_rows(name)
    headed = [sheet for sheet in sheets if _has_header(sheet, options)]
    # A summary of the labels has a header too.
    headed.sort(key=lambda it: not any(is_text_name(cell) for row in _top(it) for cell in row))
    sheet = headed[0] if headed else max(sheets, key=lambda it: it.height)
    check_width(name, sheet.width)
    others = ", ".join(f'"{other.name}"' for other in sheets if other is not sheet)
    notes = [f'{name}: read the sheet "{sheet.name}", not {others}.'] if others else []
    return grid_table(name, enumerate(_rows(sheet), 1), options, notes)


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    """A cell merged down several rows, such as one label for them all, counts in each."""
    try:
        ranges = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:
        ranges = []
    left = sheet.start[1] if sheet.start else 0
    last_rows = {(top, column - left): bottom for (top, column), (bottom, _) in ranges}
    merged: dict[int, tuple[int, Any]] = {}
    for number, cells in enumerate(sheet.iter_rows(empty_as_none=True)):
        row = [_typed(cell) for cell in cells]
        for column in range(len(row)) if last_rows else ():
            if (number, column) in last_rows:
                merged[column] = last_rows[number, column], row[column]
            elif column in merged and number <= merged[column][0]:
                row[column] = merged[column][1]
        yield row


def _filled_sheets(file: IO[bytes], name: str) -> list[CalamineSheet]:
    try:
        if zipfile.is_zipfile(file):
            _check_size(zipfile.ZipFile(file), name, size_of(file))
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        sheets = [
            _sheet(book, sheet.name)
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    except (CalamineError, *UNPACKING_ERRORS) as error:
        raise InputError(
            f"{name}: cannot be read as a workbook ({error}). Save it as .xlsx or CSV, with no password."
        ) from None
    return [sheet for sheet in sheets if sheet.height]


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _check_size(archive: zipfile.ZipFile, name: str, packed: int) -> None:
    check_unpacked_size(name, packed, sum(it.file_size for it in archive.infolist()), MAX_DOCUMENT_BYTES)
    for part in archive.namelist():
        if "worksheets/" in part:
            with archive.open(part) as xml:
                letters, rows = _extent(xml)
            columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
            if rows * columns > MAX_SHEET_CELLS:
                raise InputError(
                    f"{name}: a sheet reaches to {letters.decode()}{rows}, past the limit of "
                    f"{MAX_SHEET_CELLS:,} cells. Delete any stray cell out there, or save the sheet as CSV."
                )


def _extent(xml: IO[bytes]) -> tuple[bytes, int]:
    """The last filled column and row. A sheet's declared size counts cells that are only formatted."""
    letters, rows, tail = {b""}, 0, b""
    while block := xml.read(BLOCK):
        if cells := _FILLED_CELL.findall(tail + block):
            letters.update(column for column, _ in cells)
            rows = max(rows, int(cells[-1][1]))
        tail = block[-200:]
    return max(letters, key=lambda it: (len(it), it)), rows


def _has_header(sheet: CalamineSheet, options: ReadOptions) -> bool:
    """A sheet that describes the columns names them one below the other; the data names them in a row."""
    counts = [sum(names_a_column(cell, options) for cell in row) for row in _top(sheet)]
    return max(counts) > 1 or sum(counts) == 1


def _top(sheet: CalamineSheet) -> list[list[str]]:
    return [list(map(cell_text, row)) for row in islice(sheet.iter_rows(), 20)]


def _typed(cell: Any) -> Any:
    # A workbook stores every number as a float.
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
