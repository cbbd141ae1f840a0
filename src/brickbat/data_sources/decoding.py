"""A file's bytes as lines of text."""

import io
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO

import chardet

from brickbat.data_sources.limits import MAX_LINE_CHARACTERS, too_long
from brickbat.data_sources.unpacking import BLOCK, peek
from brickbat.errors import InputError

#: Files joined with `cat` carry one at each seam.
BYTE_ORDER_MARK = "\ufeff"
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")


class Lines:
    """Lines with their ends, from the top on each iteration. Only LF, CRLF and CR end a line."""

    def __init__(self, file: IO[bytes], name: str, encoding: str | None, stack: ExitStack) -> None:
        self.name = name
        self.encoding = encoding or _detect(file, name)
        try:
            # Undecodable bytes become surrogates, so that a refusal can name their line.
            self._text = io.TextIOWrapper(file, self.encoding, errors="surrogateescape", newline="")
        except LookupError:
            raise InputError(f'Unknown --encoding "{encoding}". Try utf-8, utf-16 or cp1252.') from None
        stack.enter_context(self._text)

    def __iter__(self) -> Iterator[str]:
        self._text.seek(0)
        number = 0
        try:
            for number, line in enumerate(iter(partial(self._text.readline, MAX_LINE_CHARACTERS), ""), 1):
                if len(line) == MAX_LINE_CHARACTERS:
                    raise too_long(f"{self.name}, line {number}")
                if not line.isascii():
                    line.encode()  # Raises on a surrogate.
                yield line.removeprefix(BYTE_ORDER_MARK) if number == 1 else line
        except UnicodeError:
            raise InputError(
                f"{self.name}, line {max(number, 1)}: is not {self.encoding} text. "
                "Save the file as UTF-8, or name its encoding with --encoding."
            ) from None


def _detect(file: IO[bytes], name: str) -> str:
    # The encodings agree on ASCII, so the first block with any other byte is the one that tells.
    head = peek(file, BLOCK)
    telling = next((block for block in iter(partial(file.read, BLOCK), b"") if not block.isascii()), head)
    sample = telling + file.read(16)
    encoding = chardet.detect(sample, max_bytes=2 * BLOCK, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(
            f"{name}: is not text, a workbook or Parquet. Save it as CSV, or name its --encoding."
        )
    return encoding
