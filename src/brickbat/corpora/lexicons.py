"""Word lists: the catalogue's, or a user's own."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from brickbat.corpora.catalogue import Entry, Part, entries, read_entry
from brickbat.corpora.columns import column_of
from brickbat.corpora.named_corpus import part_table
from brickbat.errors import InputError, unknown_name
from brickbat.tables.cells import as_number, cell_text
from brickbat.tables.options import ReadOptions
from brickbat.tables.reading import read_file

_HEADERS = frozenset({"word", "words", "term", "terms", "ngram", "phrase", "lemma", "text"})


def lexicon_names() -> list[str]:
    return [entry.name for entry in entries("lexicon")]


def present_lexicons() -> list[str]:
    """The catalogue's lexicons whose files are in the data folder."""
    return [entry.name for entry in entries("lexicon") if not entry.missing_files()]


def load_lexicon(name_or_file: str | Path) -> frozenset[str]:
    """The terms, trimmed and in lower case. A user's file has a term to a line, or to a row."""
    name, path = str(name_or_file), Path(name_or_file).expanduser()
    if path.suffix.lower() == ".toml" or (name.lower() in lexicon_names() and not path.is_file()):
        terms = _entry_terms(read_entry(name))
    elif path.exists() or path.suffix:
        terms = _file_terms(path)
    else:
        raise unknown_name("lexicon", name, lexicon_names(), ", or a file with one term to a line")
    if not (lexicon := frozenset(" ".join(term.lower().split()) for term in terms) - {""}):
        raise InputError(f"{name}: holds no terms. Give a file with one term to a line.")
    return lexicon


def _file_terms(path: Path) -> Iterable[str]:
    # A list has no header unless it starts with a word such as "term": "body" may be a term itself.
    rows = list(read_file(path, ReadOptions(header=False)).rows)
    named = [at for at, name in enumerate(rows[0]) if cell_text(name).strip().lower() in _HEADERS]
    return [cell_text(row[named[0] if named else 0]) for row in rows[bool(named) :]]


def _entry_terms(entry: Entry) -> Iterable[str]:
    if entry.kind != "lexicon":
        raise InputError(f'{entry.name}: is not a lexicon. Add a line such as words = "terms.txt".')
    entry.require()
    return [term for part in entry.parts["words"] for term in _part_terms(entry, part)]


def _part_terms(entry: Entry, part: Part) -> Iterator[str]:
    table = part_table(entry, part)
    column = column_of(table, part.text or "1")
    score = column_of(table, part.label) if part.label else column
    for row in table.rows:
        term = cell_text(row[column])
        if term not in part.drop and (
            part.above is None or (as_number(cell_text(row[score])) or 0) > part.above
        ):
            yield re.sub(part.strip, "", term) if part.strip else term
