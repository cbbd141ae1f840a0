"""The TOML presets, and the one check of settings. A user's own file serves wherever a preset's name does."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import fields
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta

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


Checked = TypeVar("Checked")
Count = Annotated[int, Meta(ge=1)]
CountOrZero = Annotated[int, Meta(ge=0)]
#: The upper limits refuse infinity.
Positive = Annotated[float, Meta(gt=0, le=1e100)]
PositiveOrZero = Annotated[float, Meta(ge=0, le=1e100)]
Rate = Annotated[float, Meta(ge=0, lt=1)]


def checked(kind: type[Checked], values: Mapping[str, Any], owner: str) -> Checked:
    """The dataclass `kind` from a user's values. A misspelt key or a wrong value is refused by name."""
    known = [it.name for it in fields(kind)]  # type: ignore[arg-type]
    if unknown := [key for key in values if key not in known]:
        raise unknown_name(f"setting of {owner}:", unknown[0], known)
    plain = msgspec.to_builtins(dict(values), enc_hook=_plain)
    try:
        return msgspec.convert(plain, kind, strict=False, dec_hook=lambda kind, value: kind(value))
    except msgspec.ValidationError as error:
        cause, _, path = str(error).replace("`", "").partition(" - at $.")
        key = re.split(r"\W", path)[0]
        given = f", {key} = {plain[key]!r}" if key else ""
        raise InputError(f"{owner}{given}: {cause.replace('object', 'table')}.") from None


def _plain(value: Any) -> Any:
    """A path, or a number or an array of NumPy's, as scikit-learn's searches pass them."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
