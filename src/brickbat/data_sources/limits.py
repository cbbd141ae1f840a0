"""The largest input that is read. Each limit is far above what the field's corpora need."""

from brickbat.errors import InputError

MAX_CELL_CHARACTERS = 2_000_000
MAX_LINE_CHARACTERS = 20_000_000
MAX_COLUMNS = 2_000
MAX_CLASSES = 200
MAX_UNPACKED_BYTES = 8 * 2**30
#: For workbooks and JSON documents, which are held in memory whole.
MAX_DOCUMENT_BYTES = 2**29
#: Of a sheet from A1 to its last row and column, which is held in memory with its empty cells.
MAX_SHEET_CELLS = 20_000_000
#: Text packs to about a third, so only a decompression bomb passes this ratio on a large file.
MAX_EXPANSION = 100
EXPANSION_APPLIES_FROM_BYTES = 2**28


def check_unpacked_size(name: str, packed: int, unpacked: int, most: int = MAX_UNPACKED_BYTES) -> None:
    limit = min(most, max(EXPANSION_APPLIES_FROM_BYTES, MAX_EXPANSION * packed))
    if unpacked > limit:
        raise InputError(
            f"{name}: its content passes {limit // 2**20:,} MiB, the limit for a file of this kind and size. "
            "Save it as uncompressed CSV or JSON Lines, which may be of any size."
        )


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name}: has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Keep the columns you need."
        )


def too_long(place: str, limit: int = MAX_CELL_CHARACTERS) -> InputError:
    return InputError(f"{place}: a text passes the limit of {limit:,} characters. Shorten or remove it.")
