"""Word vectors: read from word2vec, fastText and GloVe files, or trained on the spot."""

import bz2
import gzip
import lzma
import struct
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from brickbat.cache import Cache
from brickbat.errors import InputError
from brickbat.storage import content_of

Vectors = dict[str, NDArray[np.float32]]

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_LONGEST_LINE = 1 << 20
_DAMAGE = (OSError, EOFError, ValueError, struct.error, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def vector_size(path: Path) -> int:
    """The width of a file's vectors, from its first lines. Refuses a file that holds none."""
    with _explained(path), _open(path) as file:
        if not _is_binary(path):
            size, _, lines = _text_layout(file)
            number, line = next(lines, (2, b""))
            _parse_vector(line.split()[1:], size, number)
            return size
        start = file.readline(64) + file.read(12)
        if start.startswith(_FASTTEXT_MAGIC):
            return int(struct.unpack_from("<i", start, 8)[0])
        header = _header(start.partition(b"\n")[0])
        if header is None:
            raise ValueError("it starts with neither a word2vec nor a fastText header")
        return header[1]


def read_vectors(path: Path, wanted: Collection[str]) -> Vectors:
    """The vectors of the wanted words that the file has. Failing "paris", the first of "Paris" or "PARIS"."""
    size = vector_size(path)
    ordered = sorted(set(wanted))

    def read() -> NDArray[np.float32]:
        with _explained(path):
            found = (_read_binary if _is_binary(path) else _read_text)(path, set(ordered))
        absent = np.full(size, np.nan)
        return np.array([found.get(word, absent) for word in ordered], dtype=np.float32).reshape(-1, size)

    rows = Cache("vectors").array([content_of(path), ordered], read)
    return {word: row for word, row in zip(ordered, rows, strict=True) if not np.isnan(row[0])}


def _read_text(path: Path, wanted: set[str]) -> Vectors:
    exact: Vectors = {}
    recased: Vectors = {}
    with _open(path) as file:
        size, promised, lines = _text_layout(file)
        number = 0
        for number, line in lines:
            start = line.split(maxsplit=1)
            word = start[0].decode(errors="replace") if start else ""
            key, found = (word, exact) if word in wanted else (word.lower(), recased)
            if not word or key not in wanted or key in found:
                continue
            fields = line.split()[1:]
            # GloVe has a few entries with spaces in them, such as ". . .".
            if len(fields) <= size or _is_number(fields[0]):
                found[key] = _parse_vector(fields, size, number)
    if number - 1 < promised:
        raise ValueError(f"it is cut short, with {number - 1:,} of {promised:,} words")
    return recased | exact


def _text_layout(file: IO[bytes]) -> tuple[int, int, Iterator[tuple[int, bytes]]]:
    """The width, the word count that a header promises (-1 without one), and the numbered lines."""
    lines = enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), start=1)
    first = next(lines, (1, b""))[1].removeprefix(b"\xef\xbb\xbf")
    if header := _header(first):
        return header[1], header[0], lines
    return len(first.split()) - 1, -1, chain([(1, first)], lines)


def _header(line: bytes) -> tuple[int, int] | None:
    fields = line.split()
    if len(fields) == 2 and all(field.isdigit() for field in fields) and int(fields[1]) > 0:
        return int(fields[0]), int(fields[1])
    return None


def _is_number(field: bytes) -> bool:
    try:
        return bool(abs(float(field)) <= float(np.finfo(np.float32).max))
    except ValueError:
        return False


def _parse_vector(fields: list[bytes], size: int, line_number: int) -> NDArray[np.float32]:
    with suppress(ValueError), np.errstate(over="ignore"):
        vector = np.array(fields, dtype=np.float32)
        if len(vector) == size > 0 and np.isfinite(vector).all():
            return vector
    raise ValueError(f"line {line_number} is not a word followed by its vector")


def _read_binary(path: Path, wanted: set[str]) -> Vectors:
    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors

    if path.suffix.lower() == ".zip":
        raise ValueError("a binary file must be unzipped first")
    with _open(path) as file:
        is_fasttext = file.read(4) == _FASTTEXT_MAGIC
    location = str(path.resolve())
    try:
        if is_fasttext:
            model = load_facebook_vectors(location)
        else:
            model = KeyedVectors.load_word2vec_format(location, binary=True, unicode_errors="replace")
    except (AssertionError, NotImplementedError, MemoryError) as error:
        raise ValueError(str(error) or "it does not fit in memory") from error
    spellings = _spellings(filter(None, model.index_to_key), wanted)
    # Subwords give a fastText model a vector for any word.
    return {word: model[spelling] for word in wanted if (spelling := spellings.get(word, word)) in model}


def _spellings(vocabulary: Iterable[str], wanted: set[str]) -> dict[str, str]:
    spellings: dict[str, str] = {}
    for word in vocabulary:
        if word in wanted:
            spellings[word] = word
        elif word.lower() in wanted:
            spellings.setdefault(word.lower(), word)
    return spellings


def _is_binary(path: Path) -> bool:
    return ".bin" in [suffix.lower() for suffix in path.suffixes[-2:]]


@contextmanager
def _open(path: Path) -> Iterator[IO[bytes]]:
    if path.suffix.lower() != ".zip":
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            yield file
        return
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
        if len(names) != 1:
            raise ValueError(f"the archive holds {len(names)} files, so unzip the one you want")
        with archive.open(names[0]) as member:
            yield member


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"{path}: cannot read word vectors: {cause}. "
            "Give a whole word2vec, fastText or GloVe file (.vec, .txt or .bin, compressed or not)."
        ) from error


_BUCKETS = 20_000
# A word costs time for each of its subwords, and anything longer is keyboard noise.
_LONGEST_WORD = 40


def train_vectors(
    sentences: Sequence[Sequence[str]], wanted: Collection[str], size: int, seed: int
) -> Vectors:
    """Skip-gram fastText vectors. Subwords give one to every wanted word, even if no sentence has it."""
    from gensim.models import FastText

    corpus = [[word[:_LONGEST_WORD] for word in sentence] for sentence in sentences if sentence] or [["."]]
    model = FastText(
        corpus,
        vector_size=size,
        sg=1,
        window=3,
        negative=3,
        alpha=0.05,
        epochs=3,
        min_count=1,
        min_n=3,
        max_n=4,
        bucket=_BUCKETS,
        workers=1,
        seed=seed % 2**32,
    )
    return {word: np.array(model.wv[word[:_LONGEST_WORD]], dtype=np.float32) for word in wanted}
