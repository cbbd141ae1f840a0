"""From a path or standard input to plain bytes, and from those to lines of text."""

import bz2
import errno
import gzip
import hashlib
import io
import lzma
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property, partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

import chardet

from brickbat.batching import batches
from brickbat.errors import InputError
from brickbat.notes import Note
from brickbat.tables.options import ReadOptions
from brickbat.tables.table import MAX_DOCUMENT_BYTES, MAX_LINE_CHARACTERS, check_unpacked_size, too_long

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
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    # Reddit's dumps declare the largest window there is, 2 GiB.
    options = {zstd.DecompressionParameter.window_log_max: 31} if mode == "rb" else None
    return zstd.ZstdFile(file, mode, options=options)  # type: ignore[call-overload]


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
    except InputError:
        raise
    except Exception as error:  # Each decompressor has errors of its own.
        if getattr(error, "errno", None) == errno.ENOSPC:
            raise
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


def read_archive(path: Path) -> dict[str, bytes]:
    """Each file's content by its path below the archive's top folder, whose name varies."""
    contents, packed, unpacked = {}, path.stat().st_size, 0
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                unpacked += member.size + tarfile.BLOCKSIZE
                check_unpacked_size(str(path), packed, unpacked, MAX_DOCUMENT_BYTES)
                if member.isfile() and (file := archive.extractfile(member)):
                    contents[member.name.partition("/")[2]] = file.read()
    except (tarfile.TarError, *UNPACKING_ERRORS) as error:
        raise InputError(f"{path}: cannot be unpacked ({error}). Get the file again.") from None
    return contents


def content_digest(path: Path) -> str:
    """A sha256 of the files inside, because GitHub does not promise the same bytes for an archive twice."""
    listing = (
        f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in sorted(read_archive(path).items())
    )
    return hashlib.sha256("".join(listing).encode()).hexdigest()


#: Files joined with `cat` carry one at each seam.
BYTE_ORDER_MARK = "\ufeff"


#: What chardet is given, which it holds in memory twice.
_DETECTED_BYTES = 2**23
_HEAD_LINES, _HEAD_CHARACTERS = 500, 2**21


class Lines:
    """Lines with their ends, from the top on each iteration. Only LF, CRLF and CR end a line."""

    def __init__(
        self, file: IO[bytes], name: str, options: ReadOptions, limit: int = MAX_LINE_CHARACTERS
    ) -> None:
        self.name, self._options, self._limit = name, options, limit
        encoding = (
            options.encoding
            or chardet.detect(peek(file, _DETECTED_BYTES), max_bytes=_DETECTED_BYTES)["encoding"]
        )
        if encoding is None:
            raise InputError(f"{name}: is not text, a workbook or Parquet. Save it as CSV.")
        self.encoding = "utf-8" if encoding == "ascii" else encoding
        guess = Note(
            f"{name}: read as {encoding}. If letters look wrong, give {options.typed('encoding', 'NAME')}."
        )
        self.notes = [] if options.encoding or self.encoding.lower().startswith("utf") else [guess]
        file.seek(0)
        try:
            # Undecodable bytes become surrogates, so that a refusal can name their line.
            self._text = io.TextIOWrapper(file, self.encoding, errors="surrogateescape", newline="")
        except LookupError:
            raise InputError(f'Unknown --encoding "{encoding}". Try utf-8, utf-16 or cp1252.') from None

    @cached_property
    def head(self) -> list[str]:
        """The first lines that are not blank, from which the format is told."""
        return next(batches(islice(filter(str.strip, self), _HEAD_LINES), _HEAD_CHARACTERS, len), [])

    def __iter__(self) -> Iterator[str]:
        self._text.seek(0)
        number = 0
        try:
            for number, line in enumerate(iter(partial(self._text.readline, self._limit), ""), 1):
                if len(line) == self._limit:
                    raise too_long(f"{self.name}, line {number}", "the line", self._limit)
                if not line.isascii():
                    line.encode()  # Raises on a surrogate.
                yield line.removeprefix(BYTE_ORDER_MARK) if number == 1 else line
        except UnicodeError:
            raise InputError(
                f"{self.name}, line {max(number, 1)}: is not {self.encoding} text. Save the file as UTF-8, "
                f"or name its encoding, as with {self._options.typed('encoding', 'cp1252')}"
            ) from None

    def close(self) -> None:
        self._text.close()
