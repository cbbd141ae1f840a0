"""What commands write: whole or not at all, and never over an input or a file that is not brickbat's."""

import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from brickbat.errors import InputError
from brickbat.storage import checksums, digest, file_digest, read_json, write_json

#: The newest stored format that this version reads, and the one that it writes.
FORMAT = 3
#: Each kind of folder has a record of this name, and may hold models with records of their own.
RUN, MODEL, STUDY = "run.json", "model.json", "study.json"
_INNER_MODELS = {RUN: "model", STUDY: "model", MODEL: "levels/*"}
#: The files that formats 1 and 2 wrote without listing them.
_UNLISTED = {
    RUN: "scores.csv folds.csv significance.csv significance.md significance.tex oof.csv predictions.csv "
    "mistakes.csv report.html rows.json.gz",
    MODEL: "README.md",
}
_LITTER = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|lost\+found|\..*\.partial")
_STALE = "stale.json"


def write_record(path: Path, record: Mapping[str, Any]) -> None:
    """Write a folder's record last. It lists the checksums of the folder's files, and has one of its own."""
    from importlib.metadata import version  # Predicting need not wait for it.

    inner = tuple(f"{it.relative_to(path.parent).as_posix()}/" for it in _inner_models(path))
    files = {name: it for name, it in checksums(path.parent).items() if not name.startswith(inner)}
    heading = {"brickbat": version("brickbat"), "format": FORMAT}
    write_json(path, sealed(heading | dict(record) | {"files": files}))


def sealed(record: Mapping[str, Any]) -> dict[str, Any]:
    covered = {key: it for key, it in record.items() if key != "checksum"}
    return {**record, "checksum": digest(covered if record["format"] >= 3 else record.get("core"))}


def read_record(path: Path) -> dict[str, Any] | None:
    """None where the file is absent, damaged or not brickbat's."""
    try:
        record: dict[str, Any] = read_json(path)
        writer, number = record["brickbat"], int(record["format"])
    except (OSError, ValueError, TypeError, KeyError):
        return None
    if number > FORMAT:
        raise InputError(
            f"{path.parent}: brickbat {writer} saved this in format {number}, and this version reads up to "
            f"format {FORMAT}. Upgrade brickbat."
        )
    return record if (number < 3 and path.name == RUN) or sealed(record) == record else None


def listed_files(record: Mapping[str, Any]) -> dict[str, str]:
    return dict(record.get("files") or record.get("core", {}).get("files", {}))


def _inner_models(record: Path) -> list[Path]:
    return [it.parent for it in record.parent.glob(f"{_INNER_MODELS[record.name]}/{MODEL}")]


def own_files(path: Path) -> dict[Path, bool]:
    """The files that brickbat wrote with the record at `path`, and whether each is as it was then."""
    if (record := read_record(path)) is None:
        return {}
    found = {path: True}
    if record["format"] < 3:
        # Without a checksum, only the time tells: the record was written with them, within the clock's step.
        written = path.stat().st_mtime + 2
        unlisted = (path.parent / name for name in _UNLISTED[path.name].split())
        found |= {it: it.stat().st_mtime <= written for it in unlisted if it.is_file()}
    for name, checksum in listed_files(record).items():
        if (file := path.parent / name).is_file() and file.resolve().is_relative_to(path.parent.resolve()):
            found[file] = file_digest(file) == checksum
    for folder in _inner_models(path):
        found |= {} if folder.is_symlink() else own_files(folder / MODEL)
    return found


def check_not_read(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    read = [it for it in inputs if it.exists()]
    for target in targets:
        if target.exists() and any(map(target.samefile, read)):
            raise InputError(f"{target}: this is an input file, and would be replaced. Give another --out.")


@contextmanager
def _scratch(target: Path) -> Iterator[Path]:
    """A locked folder on the target's disk. Its name is fixed, so the next command clears a killed one's."""
    from filelock import FileLock, Timeout

    home = next(it for it in (target, *target.parents) if it.exists() and (it != target or it.is_dir()))
    if not home.is_dir():
        raise InputError(f"{home}: this is a file, so it cannot hold {target.name}. Give another --out.")
    scratch = home / f".{'-'.join(target.relative_to(home).parts)[-60:] or 'brickbat'}.partial"
    lock = FileLock(scratch / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"{target}: another run is writing here. Wait, or give another --out.") from None
    except OSError as error:
        raise InputError(f"{target}: cannot write here ({error.strerror}). Give another --out.") from None
    try:
        _finish(scratch / "work", target)
        (scratch / "work").mkdir()
        yield scratch / "work"
    finally:
        try:
            _finish(scratch / "work", target)
        finally:
            lock.release()
            with suppress(OSError):
                (scratch / "lock").unlink(missing_ok=True)
                scratch.rmdir()


def _move(draft: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.is_file():
        shutil.copymode(target, draft)
    draft.replace(target)


def _finish(work: Path, folder: Path) -> None:
    """Move a complete draft into place, or drop another. If this is cut short, a second call completes it."""
    if (work / _STALE).exists():
        for name in _files(work / "new"):
            _move(work / "new" / name, folder / name)
        for name in map(Path, read_json(work / _STALE)):
            (folder / name).unlink(missing_ok=True)
            with suppress(OSError):
                for parent in name.parents[:-1]:
                    (folder / parent).rmdir()
        (work / _STALE).unlink()
    shutil.rmtree(work, ignore_errors=True)


def _files(folder: Path) -> list[Path]:
    return [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]


@contextmanager
def writing_file(path: Path) -> Iterator[Path]:
    """Yield a path to write at. If the block succeeds, that file replaces `path` and takes its mode."""
    with _scratch(path.resolve()) as work:
        yield work / path.name
        _move(work / path.name, path.resolve())


@contextmanager
def writing_folder(out: str | Path, record: str, inputs: Collection[Path] = ()) -> Iterator[Path]:
    """Claim a folder, and yield a draft of it. If the block succeeds, the draft replaces brickbat's files.

    They move one by one, because the folder may be the working directory, or hold the user's files too.
    """
    folder = Path(out).expanduser().resolve()
    if folder.is_file():
        raise InputError(f"{out}: this is a file. Give --out a folder.")
    for owner in (parent / name for parent in folder.parents[:2] for name in _INNER_MODELS):
        if folder in _inner_models(owner) and read_record(owner):
            raise InputError(f"{out}: this model is a part of {owner.parent}. Give another --out.")
    with _scratch(folder) as work:
        _replaceable(folder / record, inputs)
        (draft := work / "new").mkdir()
        yield draft
        if not folder.exists():
            return _move(draft, folder)
        own, new = _replaceable(folder / record, inputs), {folder / name for name in _files(draft)}
        for path in sorted(new - own):
            if os.path.lexists(path) or any(it.is_file() for it in path.parents):
                raise InputError(f"{path}: brickbat did not write this. Move it, or give another --out.")
        write_json(work / "list", [str(it.relative_to(folder)) for it in own - new])
        (work / "list").replace(work / _STALE)  # From here on, the draft counts.
        _finish(work, folder)


def _replaceable(record: Path, inputs: Collection[Path]) -> set[Path]:
    own, folder = own_files(record), record.parent
    names = [] if own or not folder.exists() else sorted(it.name for it in folder.iterdir())
    if others := [name for name in names if not _LITTER.fullmatch(name)]:
        listed = ", ".join(others[:3]) + ", …" * (len(others) > 3)
        raise InputError(
            f"{folder}: this folder holds something else ({listed}). Name a new or empty folder."
        )
    check_not_read(own, inputs)
    if changed := [path for path, unchanged in own.items() if not unchanged]:
        raise InputError(
            f"{changed[0]}: this file has changed since brickbat wrote it. Move it, or give another --out."
        )
    return set(own)
