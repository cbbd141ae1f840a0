"""A member as a preset describes it, and a line-up of them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path, PurePath
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from msgspec import Meta

from brickbat.corpora.targets import Examples
from brickbat.errors import InputError, require_extra, unknown_name
from brickbat.inference.predictor import KINDS, Description, TrainedMember, predictor_of
from brickbat.members.member import Lesson, Member
from brickbat.presets import checked, read_preset
from brickbat.text.cleaning import clean, expand_steps

_SAMPLE_ROWS = 64


@dataclass(frozen=True)
class _Preset:
    about: str = ""
    citation: str = ""
    base: str | None = None
    kind: str | None = None
    cleaning: list[str] | str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    search: dict[str, Annotated[list[Any], Meta(min_length=1)]] | None = None


@dataclass(frozen=True)
class MemberSpec(Description):
    #: For `--tune`: the values to try for each setting.
    search: Mapping[str, Any] = field(default_factory=dict)

    @property
    def implementation(self) -> type[Member[Any]]:
        if self.kind not in KINDS:
            raise unknown_name("kind of member", self.kind, KINDS)
        require_extra("train", "Training")
        found: type[Member[Any]] = resolve_name(f"brickbat.members.{KINDS[self.kind][0]}")
        return found

    def build(self) -> Member[Any]:
        return self.implementation(checked(self.implementation.schema, self.settings, self.name))

    def cost(self, texts: Sequence[str]) -> float:
        """Roughly the core-seconds of a fit."""
        member, megabytes = self.build(), sum(map(len, texts)) / 1e6
        return float(member.start_up + member.cost * member.settings.effort(len(texts)) * megabytes)

    def fit(self, lesson: Lesson) -> TrainedMember:
        """On raw texts."""
        model = self.build().fit(lesson.with_texts(lambda texts: clean(texts, self.cleaning)))
        targets = lesson.examples.targets
        return TrainedMember(self.describe(), [model], targets.classes, exclusive=targets.exclusive)

    def pool(self, checkpoints: Sequence[Path], examples: Examples) -> TrainedMember:
        """The folds' models joined into one, as it is saved. `examples` are like those that they learnt."""
        described, targets = self.describe(), examples.targets
        sample = examples.take(range(0, len(examples), len(examples) // _SAMPLE_ROWS + 1))
        sample = replace(sample, texts=clean(sample.texts, self.cleaning))
        loaded = (predictor_of(self.kind).load(it, described.settings, targets.options) for it in checkpoints)
        models = self.build().pool(checkpoints, sample) or list(loaded)
        return TrainedMember(described, models, targets.classes, exclusive=targets.exclusive)

    def fit_to_save(self, lesson: Lesson) -> TrainedMember:
        with TemporaryDirectory() as scratch:
            self.fit(lesson).models[0].checkpoint(Path(scratch))
            return self.pool([Path(scratch)], lesson.examples)

    def accepts(self, setting: str) -> bool:
        return any(it.name == setting for it in fields(self.implementation.schema))

    def with_settings(self, **settings: Any) -> "MemberSpec":
        """A copy with other settings. `cleaning` counts as one. What is set is no longer searched."""
        steps = settings.pop("cleaning", self.cleaning)
        cleaning = expand_steps([steps] if isinstance(steps, str) else steps)
        search = {name: values for name, values in self.search.items() if name not in settings}
        return replace(self, settings={**self.settings, **settings}, cleaning=cleaning, search=search)

    def describe(self) -> Description:
        """With the defaults too, as JSON holds them."""
        settings = json.loads(json.dumps(asdict(self.build().settings), default=str))
        return Description(self.name, self.kind, settings, self.cleaning)


def member(name: "str | Path | MemberSpec", **settings: Any) -> MemberSpec:
    """The member called `name`: a preset, `hf:NAME_OR_FOLDER` or a TOML file, with any settings changed."""
    if isinstance(name, MemberSpec):
        return name.with_settings(**settings)
    name = str(name).strip()
    if name.lower().startswith("hf:"):
        return replace(member("bert", **{"model": name[3:], **settings}), name=name)
    preset = checked(_Preset, read_preset("member", name), name)
    spec = member(preset.base) if preset.base else MemberSpec(name, "", {}, ())
    own_name = PurePath(name).stem if name.lower().endswith(".toml") else name.lower()
    spec = replace(spec, name=own_name, kind=preset.kind or spec.kind)
    given = {"cleaning": spec.cleaning if preset.cleaning is None else preset.cleaning, **preset.settings}
    spec = replace(
        spec.with_settings(**given), search=spec.search if preset.search is None else preset.search
    )
    return spec.with_settings(**settings)


#: The vote's name in tables, which no member may take.
ENSEMBLE = "ensemble"

Members = str | Sequence[str | Path | MemberSpec]


@dataclass(frozen=True)
class Lineup:
    about: str = ""
    members: tuple[str, ...] = ()
    cleaning: list[str] | str | None = None
    balance: str = "tuned-threshold"
    voting: str = "learnt"
    #: Corpora to merge in.
    extra: tuple[str, ...] = ()
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)


def read_lineup(
    name: str | Path, members: Members | None = None, settings: Mapping[str, Any] | None = None
) -> tuple[Lineup, tuple[MemberSpec, ...]]:
    """A line-up and its members, or other `members` if given, with `settings` keyed as "member.setting"."""
    preset = checked(Lineup, read_preset("line-up", str(name)), str(name))
    named = preset.members if members is None else members
    if isinstance(named, str):
        named = [part for part in named.split(",") if part.strip()]
    specs: dict[str, MemberSpec] = {}
    for spec in map(member, named):
        if spec.name in specs or spec.name == ENSEMBLE:
            raise InputError(f'The name "{spec.name}" is taken. Name each member once, or rename its file.')
        own = {
            "cleaning": spec.cleaning if preset.cleaning is None else preset.cleaning,
            **preset.settings.get(spec.name, {}),
        }
        specs[spec.name] = spec.with_settings(**own)
    if not specs:
        raise InputError("There are no members. Name at least one, as in --members linear,fasttext.")
    if members is None and (unknown := preset.settings.keys() - specs.keys()):
        raise unknown_name(f"member in the settings of {name}", min(unknown), specs)
    for key, value in (settings or {}).items():
        owner, _, setting = key.rpartition(".")
        if owner not in specs:
            raise unknown_name(f'member in the setting "{key}":', owner, specs)
        specs[owner] = specs[owner].with_settings(**{setting.replace("-", "_"): value})
    return preset, tuple(specs.values())
