"""The frozen layers' output for each text, on disk. It holds no labels, so all folds and seeds share it."""

import hashlib
import sqlite3
import zlib
from array import array
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import torch
from torch import Tensor

from brickbat.storage import cache_folder, cache_limit


class FrozenCache:
    """A store of limited size that forgets its oldest entries. Whatever it lacks is computed again."""

    def __init__(self, identity: str) -> None:
        self._identity = identity.encode()
        self._path = cache_folder("frozen") / "states.sqlite"
        self._limit = cache_limit()

    def _key(self, tokens: Sequence[int]) -> bytes:
        return hashlib.sha256(self._identity + array("i", tokens).tobytes()).digest()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
            # Checksums catch what a power cut tears, so there is no need to wait for the disk.
            database.executescript(
                "PRAGMA page_size = 16384; PRAGMA synchronous = OFF;"
                "CREATE TABLE IF NOT EXISTS states (key BLOB UNIQUE, checksum INTEGER, data BLOB)"
            )
            yield database

    def _recover(self, error: sqlite3.DatabaseError) -> None:
        # A busy or full store is passed over; a damaged one starts afresh.
        if not isinstance(error, sqlite3.OperationalError):
            self._path.unlink(missing_ok=True)

    def read(self, batch: Sequence[Sequence[int]]) -> dict[int, Tensor]:
        """The stored states, by position in the batch."""
        found = {}
        try:
            with self._database() as database:
                for row, tokens in enumerate(batch):
                    query = "SELECT checksum, data FROM states WHERE key = ?"
                    entry = database.execute(query, (self._key(tokens),)).fetchone()
                    if entry and entry[0] == zlib.crc32(entry[1]):
                        states = torch.frombuffer(bytearray(entry[1]), dtype=torch.bfloat16)
                        found[row] = states.view(len(tokens), -1)
        except sqlite3.DatabaseError as error:
            self._recover(error)
        return found

    def write(self, batch: Sequence[Sequence[int]], states: Sequence[Tensor]) -> None:
        blobs = [text.cpu().view(torch.uint8).numpy().tobytes() for text in states]
        entries = [
            (self._key(tokens), zlib.crc32(blob), blob) for tokens, blob in zip(batch, blobs, strict=True)
        ]
        try:
            with self._database() as database:
                database.executemany("INSERT OR REPLACE INTO states VALUES (?, ?, ?)", entries)
                evict = "DELETE FROM states WHERE rowid IN (SELECT rowid FROM states ORDER BY rowid LIMIT 16)"
                while _bytes_used(database) > self._limit and database.execute(evict).rowcount:
                    pass
        except sqlite3.DatabaseError as error:
            self._recover(error)


def _bytes_used(database: sqlite3.Connection) -> int:
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)
