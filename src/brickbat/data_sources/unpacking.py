"""From a path or standard input to plain bytes that can be read more than once."""

import bz2
import gzip
import lzma
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import IO, Any

from brickbat.data_sources.limits import check_unpacked_size
from brickbat.errors import InputError

BLOCK = 2**20
UNPACKING_ERRORS = (
    OSError,
    EOFError,
    RuntimeError,
    UnicodeError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)
ZIP_MAGIC = b"PK\x03\x04"


def _open_zstandard(file: IO[bytes], mode: str) -> Any:
    import pyarrow

    wrap = pyarrow.CompressedInputStream if mode == "rb" else pyarrow.CompressedOutputStream
    return wrap(file, "zstd")


def _open_gzip(file: IO[bytes], mode: str) -> Any:
    # Without a name or a time in it, the same rows give the same bytes.
    return gzip.GzipFile("", mode, compresslevel=6, fileobj=file, mtime=0)


#: By suffix: the bytes that such a file starts with, and how to open it.
COMPRESSIONS: dict[str, tuple[tuple[bytes, ...], Callable[[IO[bytes], str], Any]]] = {
    ".gz": ((b"\x1f\x8b",), _open_gzip),
    ".bz2": (tuple(b"BZh%d%s" % (n, mark) for n in range(1, 10) for mark in (b"1AY", b"\x17")), bz2.open),
    ".xz": ((b"\xfd7zXZ\x00",), lzma.open),
    ".zst": ((b"\x28\xb5\x2f\xfd",), _open_zstandard),
}


def format_suffix(path: str | Path) -> str:
    """`.csv` for `posts.csv` and for `posts.CSV.gz`."""
    name = Path(Path(path).name.lower())
    return Path(name.stem).suffix if name.suffix in (*COMPRESSIONS, ".zip") else name.suffix


def peek(file: IO[bytes], count: int) -> bytes:
    file.seek(0)
    start = file.read(count)
    file.seek(0)
    return start


def size_of(file: IO[bytes]) -> int:
    size = file.seek(0, 2)
    file.seek(0)
    return size


def open_unpacked(source: str | Path, name: str, stack: ExitStack) -> tuple[IO[bytes], str]:
    """A seekable file of the content, and the suffix that its name promises. `stack` closes it."""
    file = _open_seekable(source, name, stack)
    suffix = format_suffix(source)
    start = peek(file, 8)
    try:
        if start.startswith(ZIP_MAGIC):
            archive = stack.enter_context(zipfile.ZipFile(file))
            if member := _only_table(archive, name):
                suffix = format_suffix(member) or suffix
                return _spool(archive.open(member), name, size_of(file), stack), suffix
        for magic, opener in COMPRESSIONS.values():
            if start.startswith(magic):
                packed = size_of(file)
                return _spool(opener(file, "rb"), name, packed, stack), suffix
    except UNPACKING_ERRORS as error:
        raise InputError(f"{name}: cannot be unpacked ({error}). Copy or save it again.") from None
    return file, suffix


def _open_seekable(source: str | Path, name: str, stack: ExitStack) -> IO[bytes]:
    try:
        file = (
            sys.stdin.buffer if source == "-" else stack.enter_context(Path(source).expanduser().open("rb"))
        )
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}. Give the path of a file that you can read.") from None
    if source != "-" and file.seekable():
        return file
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(file, copy)
    return copy


def _only_table(archive: zipfile.ZipFile, name: str) -> str | None:
    """The one data file of a zip archive; None where the archive is itself a workbook."""
    names = archive.namelist()
    if "[Content_Types].xml" in names or "mimetype" in names:
        return None
    extras = (".", "__macosx", "readme", "license", "licence")
    tables = [
        member
        for member in names
        if not member.endswith("/")
        and not any(p.startswith(extras) for p in PurePosixPath(member.lower()).parts)
    ]
    if len(tables) != 1:
        listed = ", ".join(tables[:5])
        raise InputError(f"{name}: holds {len(tables)} data files ({listed}). Unpack it and name one.")
    return tables[0]


def _spool(stream: IO[bytes], name: str, packed: int, stack: ExitStack) -> IO[bytes]:
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    with stream:
        while block := stream.read(BLOCK):
            copy.write(block)
            check_unpacked_size(name, packed, copy.tell())
    return copy
