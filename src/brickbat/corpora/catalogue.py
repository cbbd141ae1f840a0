"""The named corpora and lexicons: what each TOML file says, and where its files lie."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from brickbat.errors import InputError, unknown_name
from brickbat.presets import checked, preset_names, read_preset
from brickbat.storage import data_folder

SPLITS = ("train", "dev", "test")


@dataclass(frozen=True)
class Part:
    """One file's share of a split, or a lexicon's file. docs/reference.md describes the keys."""

    file: str
    id: str | None = None
    text: str | None = None
    label: str | None = None
    annotator: str | None = None
    group: str | None = None
    encoding: str | None = None
    split: str | None = None
    sheet: str | None = None
    header: bool | None = None
    threshold: float | None = None
    above: float | None = None
    lines: bool = False
    labels_file: str | None = None
    labels_optional: bool = False
    scores: Mapping[str, str] = field(default_factory=dict)
    deviations: list[str] = field(default_factory=list)
    rename: Mapping[str, str] = field(default_factory=dict)
    where: Mapping[str, list[str]] = field(default_factory=dict)
    drop: list[str] = field(default_factory=list)
    original: str | None = None
    group_before: str | None = None
    member: str | None = None
    texts_folder: str | None = None
    strip: str | None = None


@dataclass(frozen=True)
class Entry:
    name: str
    #: The folder that the files' paths start from.
    root: Path
    parts: Mapping[str, tuple[Part, ...]]
    title: str = ""
    credit: str = ""
    citation: str = ""
    terms: str = ""
    language: str = "en"
    #: What every run that uses the corpus should say of it.
    note: str = ""
    #: The same, where it limits what the run's scores mean.
    caveat: str = ""
    #: Where a person can get the files.
    source: str = ""
    #: The authors' GitHub repository and commit, where brickbat may download by itself.
    download: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    #: Each label's meanings, the most specific first.
    labels: Mapping[str, list[str] | str] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        return "lexicon" if "words" in self.parts else "corpus"

    def paths(self) -> tuple[Path, ...]:
        parts = chain.from_iterable(self.parts.values())
        return tuple(self.root / it for part in parts for it in (part.file, part.labels_file) if it)

    def missing_files(self, *splits: str) -> list[str]:
        """The absent files of `splits`, or of the whole entry."""
        parts = [part for split in splits or self.parts for part in self.parts[split]]
        files = [
            it for part in parts for it in (part.file, None if part.labels_optional else part.labels_file)
        ]
        return [file for file in dict.fromkeys(files) if file and not (self.root / file).is_file()]

    def require(self, *splits: str) -> None:
        if missing := self.missing_files(*splits):
            raise InputError(self.directions(missing))

    def directions(self, missing: list[str]) -> str:
        """Where to get the `missing` files and where to put them."""
        paths = ", ".join(str(self.root / file) for file in missing)
        if self.download:
            return f"{self.name}: cannot find {paths}. Run: brickbat data fetch {self.name}"
        if not self.source:
            return f"{self.name}: cannot find {paths}. Correct the path in this file."
        return (
            f"{self.name}: brickbat does not download this {self.kind}. Get it from {self.source}. "
            f"Put it at {paths}, or point BRICKBAT_DATA at the folder that holds {missing[0]}."
        )


def read_entry(name: str) -> Entry:
    """The catalogue's entry `name`, or a user's own .toml file, whose paths start from its folder."""
    own = name.lower().endswith(".toml")
    settings = read_preset("corpus", name)
    root = Path(name).expanduser().parent if own and "extends" not in settings else data_folder()
    extended = [name]
    while "extends" in settings:
        if (parent := str(settings.pop("extends"))) in extended:
            raise InputError(f'{name}: "extends" leads back to {parent}. Extend another corpus.')
        extended.append(parent)
        settings = read_preset("corpus", parent) | settings
    shared = settings.pop("read", {})
    parts = {
        split: _parts(name, shared, settings.pop(split)) for split in (*SPLITS, "words") if split in settings
    }
    given = {"name": name if own else name.lower(), "root": str(root), "parts": {}} | settings
    entry = replace(checked(Entry, given, name), parts=parts)
    if not entry.parts:
        raise InputError(f'{name}: names no data. Add a line such as train = {{ file = "posts.csv" }}.')
    return entry


def _parts(name: str, shared: Any, given: Any) -> tuple[Part, ...]:
    listed = given if isinstance(given, list) else [given]
    own = [it if isinstance(it, dict) else {"file": it} for it in listed]
    if not isinstance(shared, dict):
        raise InputError(f'{name}: "read" must be a table, as in read = {{ text = "tweet" }}.')
    return tuple(checked(Part, shared | keys, name) for keys in own)


def entries(kind: str | None = None) -> list[Entry]:
    return [entry for entry in map(read_entry, preset_names("corpus")) if kind in (None, entry.kind)]


def find_corpus(source: str | Path) -> tuple[Entry, str | None] | None:
    """The entry and split that `NAME` or `NAME:SPLIT` stands for; None where `source` is a file."""
    source = str(source)
    path = Path(source).expanduser()
    if source == "-" or (path.exists() and not path.is_dir() and path.suffix.lower() != ".toml"):
        return None
    name, _, split = source.rpartition(":")
    if not name or not split.isalpha():
        name, split = source, ""
    if not name.lower().endswith(".toml") and name.lower() not in preset_names("corpus"):
        if path.exists() or path.suffix or len(path.parts) > 1:
            return None
        raise unknown_name(
            "corpus or file", name, (it.name for it in entries("corpus")), ", or a file's path"
        )
    entry = read_entry(name)
    if entry.kind != "corpus":
        raise InputError(f"{name}: is a lexicon, not a corpus. `brickbat data list` shows the corpora.")
    split = {"val": "dev", "validation": "dev"}.get(split.lower(), split.lower())
    if split and split not in (*entry.parts, "all"):
        raise unknown_name(f"split of {entry.name}", split, (*entry.parts, "all"))
    return entry, split or None
