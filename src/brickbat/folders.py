"""Folders that brickbat writes as a whole: never over someone else's files, and with checksums."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from brickbat.errors import InputError
from brickbat.storage import file_digest, read_json

_DRAFT = ".brickbat-draft-"
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}


def is_ours(folder: Path, marker: str) -> bool:
    try:
        return "brickbat" in dict(read_json(folder / marker))
    except (OSError, ValueError, TypeError):
        return False


def check_output(folder: Path, marker: str) -> None:
    """Refuse a folder that cannot be written, or that holds files but not brickbat's `marker` file."""
    if folder.is_dir() and not is_ours(folder, marker):
        names = sorted(path.name for path in folder.iterdir())
        if others := [name for name in names if name not in _LITTER and not name.startswith(_DRAFT)]:
            shown = ", ".join(others[:3]) + ", …" * (len(others) > 3)
            raise InputError(
                f"{folder}: this folder holds something else ({shown}). Name a new or empty folder."
            )
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest}: this is a file, so {folder} cannot be a folder. Name another folder.")
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"{folder}: cannot write here ({error.strerror}). Name another folder.") from None


@contextmanager
def writing(folder: Path, marker: str) -> Iterator[Path]:
    """Yield a draft folder. If the block succeeds, its entries replace their namesakes in `folder`.

    Entries move one by one, because `folder` may be the working directory or a mounted volume.
    """
    check_output(folder, marker)
    created = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    for abandoned in folder.glob(f"{_DRAFT}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    scratch = Path(tempfile.mkdtemp(prefix=_DRAFT, dir=folder))
    try:
        (draft := scratch / "new").mkdir()
        yield draft
        # The marker goes first: a folder that is cut short here is then known, and rewritten.
        for entry in sorted(draft.iterdir(), key=lambda entry: entry.name != marker):
            if (folder / entry.name).is_dir():
                (folder / entry.name).rename(scratch / f"old-{entry.name}")
            entry.replace(folder / entry.name)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        if created:
            with suppress(OSError):
                folder.rmdir()


def checksums(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): file_digest(path) for path in files}


def first_damaged(folder: Path, expected: dict[str, str]) -> str | None:
    """The name of a file that is missing or has changed, if there is one."""
    for name, checksum in expected.items():
        if not (folder / name).is_file() or file_digest(folder / name) != checksum:
            return name
    return None
