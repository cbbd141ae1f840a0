"""Reading the TOML presets. A user's own file is accepted wherever a preset's name is."""

import tomllib
from collections.abc import Collection, Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from brickbat.errors import InputError, unknown_name

Shelf = Literal["corpus", "member", "line-up"]
_PACKAGES = {"corpus": "brickbat._corpora", "member": "brickbat._members", "line-up": "brickbat._lineups"}


def preset_names(shelf: Shelf) -> list[str]:
    entries = files(_PACKAGES[shelf]).iterdir()
    return sorted(entry.name.removesuffix(".toml") for entry in entries if entry.name.endswith(".toml"))


def read_preset(shelf: Shelf, name: str) -> dict[str, Any]:
    """The preset called `name`, or the file `name` where that ends in `.toml`."""
    if name.lower().endswith(".toml"):
        try:
            return tomllib.loads(Path(name).expanduser().read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise InputError(f"{name}: cannot read this {shelf} file: {error}") from None
    if name.lower() not in preset_names(shelf):
        others = ", hf:NAME_OR_FOLDER" if shelf == "member" else ""
        raise unknown_name(shelf, name, preset_names(shelf), f"{others}, or your own .toml file")
    return tomllib.loads((files(_PACKAGES[shelf]) / f"{name.lower()}.toml").read_text(encoding="utf-8"))


def check_keys(table: Iterable[str], known: Collection[str], what: str) -> None:
    """Refuse a misspelt key, which would otherwise do nothing."""
    for key in table:
        if key not in known:
            raise unknown_name(what, key, known)


def check_table(table: Mapping[str, Any], types: Mapping[str, Any], name: str) -> None:
    check_keys(table, types, f"key in {name}:")
    for key, value in table.items():
        if not isinstance(value, types[key]):
            wanted = "a [table]" if types[key] is dict else "a text" if types[key] is str else "a list"
            raise InputError(f"{name}: {key} is {value!r}. Give {wanted}.")
