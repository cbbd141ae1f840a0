"""Where brickbat keeps things, and how it writes them whole or not at all."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs

from brickbat.errors import InputError


def data_folder() -> Path:
    """The folder of the catalogue's corpora."""
    return Path(os.environ.get("BRICKBAT_DATA") or platformdirs.user_data_dir("brickbat")).expanduser()


def cache_folder(name: str) -> Path:
    """One kind of cache entry's folder, created if need be."""
    root = os.environ.get("BRICKBAT_CACHE") or platformdirs.user_cache_dir("brickbat")
    folder = Path(root).expanduser().absolute() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def cache_limit() -> float:
    """The bytes that the frozen layers' cache, and the units' cache, may each fill."""
    value = os.environ.get("BRICKBAT_CACHE_GB") or "10"
    try:
        return float(value) * 1e9
    except ValueError:
        raise InputError(
            f'BRICKBAT_CACHE_GB is "{value}". Set it to a number of gigabytes, such as 10.'
        ) from None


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


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a path at which to write a file or a folder. It replaces `target` if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{target.name[:64]}.", suffix=".partial", dir=target.parent))
    try:
        draft = scratch / target.name
        yield draft
        if draft.is_dir() and target.is_dir():
            target.rename(scratch / f"{target.name[:64]}.replaced")
        draft.replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
