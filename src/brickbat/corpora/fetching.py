"""Downloading a corpus or lexicon from its authors' repository, at the pinned commit."""

from pathlib import Path

import requests

from brickbat.corpora.catalogue import Entry, read_entry
from brickbat.errors import BrickbatError, InputError
from brickbat.notes import Caveat, log, tell
from brickbat.outputs import writing_file
from brickbat.progress import bar
from brickbat.storage import file_digest
from brickbat.tables.unpacking import content_digest

FILE_URL = "https://raw.githubusercontent.com/{repository}/{commit}/{path}"
ARCHIVE_URL = "https://codeload.github.com/{repository}/tar.gz/{commit}"
_TIMEOUT_SECONDS = 30
_MAX_BYTES = 2**31


def fetch(name: str) -> Entry:
    """Download the files that are absent. A file appears only once its checksum is right."""
    entry = read_entry(name)
    if not entry.download:
        entry.require()
    for file in entry.files:
        path = entry.root / file
        if path.is_file() and _is_intact(entry, file, path):
            continue
        if path.is_file() and entry.download:
            raise InputError(f"{path}: differs from the published file. Move or delete it, and fetch again.")
        if path.is_file():
            tell(Caveat(f"{path}: differs from the copy that brickbat is tested with."))
        elif entry.download:
            _download(entry, file)
    return entry


def _is_intact(entry: Entry, file: str, path: Path) -> bool:
    listed = entry.files[file]
    if "content_sha256" not in listed:
        return file_digest(path) == listed.get("sha256")
    try:
        return content_digest(path) == listed["content_sha256"]
    except InputError:
        return False


def _download(entry: Entry, file: str) -> None:
    path = entry.files[file].get("path")
    url = FILE_URL.format(**entry.download, path=path) if path else ARCHIVE_URL.format(**entry.download)
    log.info(f"Downloading {url}")
    with writing_file(entry.root / file) as draft:
        try:
            _save(url, draft)
        except requests.RequestException as error:
            cause = (
                f"HTTP {error.response.status_code}" if error.response is not None else type(error).__name__
            )
            raise BrickbatError(
                f"{entry.name}: cannot download {url} ({cause}). Check the connection and try again, "
                f"or save that file as {entry.root / file}."
            ) from None
        if not _is_intact(entry, file, draft):
            raise BrickbatError(
                f"{entry.name}: {url} does not have the expected sha256, so nothing was saved. "
                "Try again; a proxy or a login page may have replaced the file."
            )


def _save(url: str, path: Path) -> None:
    with requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response, path.open("wb") as file:
        response.raise_for_status()
        # The length of a compressed transfer is not the length of the file.
        length = "" if "Content-Encoding" in response.headers else response.headers.get("Content-Length", "")
        with bar(path.name, int(length) if length.isdecimal() else None) as advance:
            for block in response.iter_content(2**16):
                advance(file.write(block))
                if file.tell() > _MAX_BYTES:
                    raise BrickbatError(f"{url}: passes {_MAX_BYTES // 2**30} GiB. Download it yourself.")
