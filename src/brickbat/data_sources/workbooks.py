"""Reading Excel and OpenDocument workbooks."""

import zipfile
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from brickbat.data_sources.cells import cell_text
from brickbat.data_sources.column_names import names_a_column
from brickbat.data_sources.grids import grid_table, no_rows
from brickbat.data_sources.limits import MAX_DOCUMENT_BYTES, check_unpacked_size, check_width
from brickbat.data_sources.options import ReadOptions
from brickbat.data_sources.table import Table
from brickbat.data_sources.unpacking import size_of
from brickbat.errors import InputError


def read_workbook(file: IO[bytes], name: str, options: ReadOptions) -> Table:
    sheets = _filled_sheets(file, name)
    if not sheets:
        raise no_rows(name)
    headed = [sheet for sheet in sheets if _has_header(sheet, options)]
    sheet = headed[0] if headed else max(sheets, key=lambda it: it.height)
    check_width(name, sheet.width)
    others = ", ".join(f'"{other.name}"' for other in sheets if other is not sheet)
    notes = [f'{name}: read the sheet "{sheet.name}", not {others}.'] if others else []
    rows = ([_typed(cell) for cell in row] for row in sheet.iter_rows(empty_as_none=True))
    return grid_table(name, enumerate(rows, 1), options, notes)


def _filled_sheets(file: IO[bytes], name: str) -> list[CalamineSheet]:
    try:
        if zipfile.is_zipfile(file):
            parts = zipfile.ZipFile(file).infolist()
            check_unpacked_size(name, size_of(file), sum(it.file_size for it in parts), MAX_DOCUMENT_BYTES)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        sheets = [
            book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{name}: cannot be read as a workbook ({error}). Save it again as .xlsx or CSV, with no password."
        ) from None
    return [sheet for sheet in sheets if sheet.height]


def _has_header(sheet: CalamineSheet, options: ReadOptions) -> bool:
    """A sheet that describes the columns names them one below the other; the data names them in a row."""
    rows = islice(sheet.iter_rows(), 20)
    counts = [sum(names_a_column(cell_text(cell), options) for cell in row) for row in rows]
    return max(counts) > 1 or sum(counts) == 1


def _typed(cell: Any) -> Any:
    # A workbook stores every number as a float.
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
