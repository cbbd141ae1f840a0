"""The one cache. An entry is a value or a folder: whole or absent, and checked each time it is read.

Entries are plain files, since a cluster shares them over file systems on which SQLite cannot lock.
"""

import io
import json
import os
import shutil
import time
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import numpy as np
import platformdirs
from numpy.typing import NDArray

from brickbat.errors import InputError
from brickbat.storage import checksums, digest, first_damaged, read_json, write_json

#: Raise this when a change to the code alters any cached result.
_VERSION = 3
_RECEIPT = "receipt.json"
#: Another run may still need a folder that was used this recently.
_IN_USE_SECONDS = 12 * 3600
_Value = TypeVar("_Value")


class Cache:
    """One kind of entry. A key is bytes, or anything that JSON can hold."""

    def __init__(self, kind: str) -> None:
        root = os.environ.get("BRICKBAT_CACHE") or platformdirs.user_cache_dir("brickbat")
        self.folder = Path(root).expanduser().absolute() / kind
        self.folder.mkdir(parents=True, exist_ok=True)
        gigabytes = os.environ.get("BRICKBAT_CACHE_GB") or "10"
        try:
            self._limit = float(gigabytes) * 1e9
        except ValueError:
            raise InputError(
                f'BRICKBAT_CACHE_GB is "{gigabytes}". Set it to a number of gigabytes, such as 10.'
            ) from None
        self._untrimmed = 0

    def path(self, key: Any) -> Path:
        return self.folder / digest([_VERSION, key.hex() if isinstance(key, bytes) else key])

    def read(self, key: Any) -> bytes | None:
        with suppress(OSError):
            stored = (path := self.path(key)).read_bytes()
            if stored[:4] == _checksum(path, value := stored[4:]):
                os.utime(path)
                return value
        return None

    def write(self, key: Any, value: bytes) -> None:
        path = self.path(key)
        # A write that is cut short fails its checksum, and a full disk costs only time.
        with suppress(OSError):
            path.write_bytes(_checksum(path, value) + value)
        self._untrimmed += len(value)
        if self._untrimmed > self._limit / 64:
            self.trim()

    def value(self, key: Any, build: Callable[[], _Value]) -> _Value:
        """What `build` gives, as JSON holds it."""
        if (stored := self.read(key)) is None:
            self.write(key, stored := json.dumps(build()).encode())
        value: _Value = json.loads(stored)
        return value

    def array(self, key: Any, build: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        if (stored := self.read(key)) is None:
            np.save(buffer := io.BytesIO(), build())
            self.write(key, stored := buffer.getvalue())
        return np.asarray(np.load(io.BytesIO(stored)))

    def trim(self, needed: Collection[Path] = ()) -> None:
        """Delete the entries that were used longest ago, until this kind is within its limit."""
        self._untrimmed = used = 0
        with suppress(OSError):  # Another run is trimming too.
            for entry in sorted(os.scandir(self.folder), key=lambda entry: -entry.stat().st_mtime):
                if entry.is_file():
                    if (used := used + entry.stat().st_size) > self._limit:
                        Path(entry).unlink()
                    continue
                used += sum(file.stat().st_size for file in Path(entry).rglob("*"))
                idle = Path(entry) not in needed and time.time() - entry.stat().st_mtime > _IN_USE_SECONDS
                if idle and (used > self._limit or entry.name.endswith(".partial")):
                    shutil.rmtree(entry, ignore_errors=True)


def _checksum(path: Path, value: bytes) -> bytes:
    return zlib.crc32(value, zlib.crc32(path.name.encode())).to_bytes(4)


def is_whole(entry: Path) -> bool:
    """Whether a folder of the cache is there, with every file as it was written."""
    try:
        receipt = read_json(entry / _RECEIPT)
        os.utime(entry)
        return receipt["key"] == entry.name and first_damaged(entry, receipt["files"]) is None
    except (OSError, ValueError, KeyError, TypeError):
        return False


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """A temporary folder among the entries, which `trim` clears away after a killed run."""
    with TemporaryDirectory(".partial", ".", folder, ignore_cleanup_errors=True) as scratch:
        yield Path(scratch)


@contextmanager
def filling(entry: Path) -> Iterator[Path]:
    """Yield a folder, which becomes the cache's `entry` if the block succeeds."""
    with scratch_in(entry.parent) as scratch:
        (draft := scratch / "new").mkdir()
        yield draft
        write_json(draft / _RECEIPT, {"key": entry.name, "files": checksums(draft)})
        if not is_whole(entry):  # Another run that shares the cache may have finished it meanwhile.
            shutil.rmtree(entry, ignore_errors=True)
            try:
                draft.rename(entry)
            except OSError:
                if not is_whole(entry):
                    raise
