"""A line-up: the members, and how they are cleaned for, balanced and joined."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from brickbat.errors import InputError, unknown_name
from brickbat.models.spec import MemberSpec, member
from brickbat.presets import check_keys, check_table, read_preset

#: The vote's name in tables, which no member may take.
ENSEMBLE = "ensemble"

Members = str | Sequence[str | Path | MemberSpec]
_PRESET_KEYS = {
    "about": str,
    "members": list,
    "cleaning": list | str,
    "balance": str,
    "voting": str,
    "extra": list,
    "settings": dict,
}


@dataclass(frozen=True)
class Lineup:
    members: tuple[MemberSpec, ...]
    balance: str
    voting: str
    #: Corpora to merge in.
    extra: tuple[str, ...]


def read_lineup(
    name: str | Path, members: Members | None = None, settings: Mapping[str, Any] | None = None
) -> Lineup:
    """A line-up preset or file, with other `members` if given, and `settings` keyed as "member.setting"."""
    preset = read_preset("line-up", str(name))
    check_table(preset, _PRESET_KEYS, str(name))
    named = preset.get("members", ()) if members is None else members
    if isinstance(named, str):
        named = [part for part in named.split(",") if part.strip()]
    specs: dict[str, MemberSpec] = {}
    for spec in map(member, named):
        if spec.name in specs or spec.name == ENSEMBLE:
            raise InputError(f'The name "{spec.name}" is taken. Name each member once, or rename its file.')
        own = {
            "cleaning": preset.get("cleaning", spec.cleaning),
            **preset.get("settings", {}).get(spec.name, {}),
        }
        specs[spec.name] = spec.with_settings(**own)
    if not specs:
        raise InputError("There are no members. Name at least one, as in --members linear,fasttext.")
    if members is None:
        check_keys(preset.get("settings", ()), specs, f"member in the settings of {name}")
    for key, value in (settings or {}).items():
        owner, _, setting = key.rpartition(".")
        if owner not in specs:
            raise unknown_name(f'member in the setting "{key}":', owner, specs)
        specs[owner] = specs[owner].with_settings(**{setting.replace("-", "_"): value})
    return Lineup(
        tuple(specs.values()),
        preset.get("balance", "tuned-threshold"),
        preset.get("voting", "learnt"),
        tuple(map(str, preset.get("extra", ()))),
    )
