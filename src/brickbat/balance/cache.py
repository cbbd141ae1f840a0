"""Expensive results, kept on disk as JSON."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from brickbat.storage import atomic, cache_folder, digest, read_json, write_json

_VERSION = 1  # Raise it when a change to the code alters a cached result.
_Result = TypeVar("_Result")


class Entry:
    """One result, named by everything that can change it."""

    def __init__(self, kind: str, key: object) -> None:
        name = digest([_VERSION, key])
        self._path: Path = cache_folder(kind) / name[:2] / f"{name}.json"

    def read(self) -> Any:
        """The result, or None if it is missing or damaged."""
        try:
            stored = read_json(self._path)
            return stored["value"] if stored["checksum"] == digest(stored["value"]) else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def write(self, value: object) -> None:
        with atomic(self._path) as draft:
            write_json(draft, {"value": value, "checksum": digest(value)})


def cached(kind: str, key: object, build: Callable[[], _Result]) -> _Result:
    entry = Entry(kind, key)
    result: _Result | None = entry.read()
    if result is None:
        entry.write(result := build())
    return result
