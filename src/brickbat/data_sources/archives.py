"""A repository's tar archive, read in memory and never unpacked to disk."""

import hashlib
import tarfile
from pathlib import Path

from brickbat.data_sources.limits import MAX_DOCUMENT_BYTES, check_unpacked_size
from brickbat.data_sources.unpacking import UNPACKING_ERRORS
from brickbat.errors import InputError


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
