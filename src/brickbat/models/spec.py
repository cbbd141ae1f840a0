"""A member as a preset describes it: its kind, settings and cleaning."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from pkgutil import resolve_name
from typing import Any

from pydantic import ValidationError

from brickbat.errors import InputError, unknown_name
from brickbat.models.member import Member
from brickbat.presets import check_keys, check_table, read_preset
from brickbat.text.cleaning import expand_steps

#: Named, not imported, so that a run loads only the frameworks of its own members.
KINDS = {
    "linear": "brickbat.models.linear:Linear",
    "words": "brickbat.models.word_linear:WordLinear",
    "fasttext": "brickbat.models.fast_text:FastText",
    "keras": "brickbat.models.neural.member:Neural",
    "transformer": "brickbat.models.transformer.member:Transformer",
    "onnx-transformer": "brickbat.models.transformer.onnx_member:OnnxTransformer",
}
_PRESET_KEYS = {
    "about": str,
    "citation": str,
    "base": str,
    "kind": str,
    "cleaning": list | str,
    "settings": dict,
    "search": dict,
}


@dataclass(frozen=True)
class MemberSpec:
    name: str
    kind: str
    settings: Mapping[str, Any]
    cleaning: tuple[str, ...]
    #: For `--tune`: the values to try for each setting.
    search: Mapping[str, Any] = field(default_factory=dict)

    @property
    def implementation(self) -> type[Member[Any]]:
        if self.kind not in KINDS:
            raise unknown_name("kind of member", self.kind, KINDS)
        found: type[Member[Any]] = resolve_name(KINDS[self.kind])
        return found

    def build(self, classes: int) -> Member[Any]:
        """An untrained member."""
        return self.implementation(self._validated(), classes)

    def _validated(self) -> Any:
        schema = self.implementation.schema
        check_keys(self.settings, schema.model_fields, f"setting of {self.name}")
        try:
            return schema(**self.settings)
        except ValidationError as error:
            first = error.errors()[0]
            given = "" if first["type"] == "missing" else f" = {first['input']!r}"
            raise InputError(
                f"Member {self.name}, setting {first['loc'][0]}{given}: {first['msg']}."
            ) from None

    def accepts(self, setting: str) -> bool:
        return setting in self.implementation.schema.model_fields

    def with_settings(self, **settings: Any) -> "MemberSpec":
        """A copy with other settings. `cleaning` counts as one. What is set is no longer searched."""
        steps = settings.pop("cleaning", self.cleaning)
        cleaning = expand_steps([steps] if isinstance(steps, str) else steps)
        search = {name: values for name, values in self.search.items() if name not in settings}
        return replace(self, settings={**self.settings, **settings}, cleaning=cleaning, search=search)

    def describe(self) -> dict[str, Any]:
        """Everything about the member, defaults included, as JSON holds it. `MemberSpec(**it)` reads it."""
        settings = self._validated().model_dump(mode="json")
        return {"name": self.name, "kind": self.kind, "settings": settings, "cleaning": list(self.cleaning)}


def member(name: "str | Path | MemberSpec", **settings: Any) -> MemberSpec:
    """The member called `name`: a preset, `hf:NAME_OR_FOLDER` or a TOML file, with any settings changed."""
    if isinstance(name, MemberSpec):
        return name.with_settings(**settings)
    name = str(name).strip()
    if name.lower().startswith("hf:"):
        return replace(member("bert", **{"model": name[3:], **settings}), name=name)
    preset = read_preset("member", name)
    check_table(preset, _PRESET_KEYS, name)
    spec = member(preset["base"]) if "base" in preset else MemberSpec(name, "", {}, ())
    own_name = PurePath(name).stem if name.lower().endswith(".toml") else name.lower()
    spec = replace(spec, name=own_name, kind=preset.get("kind", spec.kind))
    given = {"cleaning": preset.get("cleaning", spec.cleaning), **preset.get("settings", {})}
    spec = replace(spec.with_settings(**given), search=preset.get("search", spec.search))
    return spec.with_settings(**settings)
