"""Checksums, JSON files, and the folder of the corpora."""

import hashlib
import json
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs


def data_folder() -> Path:
    """The folder of the catalogue's corpora."""
    return Path(os.environ.get("BRICKBAT_DATA") or platformdirs.user_data_dir("brickbat")).expanduser()


def digest(value: Any) -> str:
    """A cache key for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=1) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def checksums(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): file_digest(path) for path in files}


def first_damaged(folder: Path, expected: Mapping[str, str]) -> str | None:
    """The name of a file that is missing or has changed, if there is one."""
    for name, checksum in expected.items():
        if not (folder / name).is_file() or file_digest(folder / name) != checksum:
            return name
    return None


def content_of(path: Path) -> str:
    """A large file's checksum, for a cache key. It is computed once in a process."""
    status = path.stat()
    return _content(path.resolve(), status.st_size, status.st_mtime_ns)


@cache
def _content(path: Path, size: int, modified: int) -> str:
    # The Hugging Face cache names each file by its hash, which saves reading it.
    return path.name if path.parent.name == "blobs" else file_digest(path)
