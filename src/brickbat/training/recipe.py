"""Everything that is chosen before training, but the data itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from brickbat.balance.plan import Balance
from brickbat.balance.rebalancing import Resources
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.loading import Source, load_extra
from brickbat.errors import InputError, unknown_name
from brickbat.members.spec import Members, MemberSpec, read_lineup
from brickbat.presets import read_preset
from brickbat.tables.options import AUTOMATIC, ReadOptions
from brickbat.training.voting import VOTING
from brickbat.translation.translator import describe_translator

TRIALS = 10


@dataclass(frozen=True)
class Recipe:
    members: tuple[MemberSpec, ...]
    balance: Balance
    voting: str = "learnt"
    folds: int = 5
    seeds: tuple[int, ...] = (0,)
    extra: tuple[Corpus, ...] = ()
    label_map: Mapping[str, str] = field(default_factory=dict)
    resources: Resources = field(default_factory=Resources)
    #: The trials of each member's settings.
    tune: int = 0
    #: The labels that the user calls harmless.
    harmless: tuple[str, ...] = ()
    #: Whether each sentence is read alone too.
    sentences: bool = True
    #: Units trained at once here, or else the address of a cluster. Neither changes a result.
    jobs: int | None = None
    cluster: str | None = None

    def summary(self) -> dict[str, Any]:
        """The settings, as the run's record and the model card give them."""
        translating = "back-translate" in self.balance
        summary = {
            "balance": str(self.balance),
            "voting": self.voting,
            "folds": self.folds,
            "seeds": list(self.seeds),
            "tune": self.tune,
            "language": self.resources.language,
            "harmless": list(self.harmless),
            "whole_texts_only": not self.sentences,
            "extra": [corpus.name for corpus in self.extra],
            "label_map": dict(self.label_map),
            "translator": translating and describe_translator(self.resources.translator),
            "pivots": translating and list(self.resources.pivots),
        }
        return {name: value for name, value in summary.items() if value}


def make_recipe(
    *,
    members: Members | None = None,
    lineup: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    balance: str | None = None,
    voting: str | None = None,
    folds: int = 5,
    seeds: int = 1,
    seed: int = 0,
    extra: Source | Sequence[Source] = (),
    label_map: Mapping[str, str] | None = None,
    language: str = "en",
    vectors: str | Path | None = None,
    translator: str | None = None,
    pivots: str | Sequence[str] = (),
    tune: int = 0,
    harmless: Any = (),
    sentences: bool = True,
    jobs: int | None = None,
    cluster: str | None = None,
    options: ReadOptions = AUTOMATIC,
) -> Recipe:
    """A recipe from the options of `brickbat train`. What is not given comes from the line-up."""
    counts = {"folds": (folds, 2), "seeds": (seeds, 1), "seed": (seed, 0), "tune": (tune, 0)}
    for name, (value, least) in counts.items():
        if value < least:
            raise InputError(f"--{name} is {value}. Give {least} or more.")
    if jobs is not None and (cluster or (jobs < 1 and jobs != -1)):
        fix = "A cluster's workers decide that: leave it out." if cluster else "Give 1 or more."
        raise InputError(f"--jobs is {jobs}. {fix}")
    language = _language_code(language)
    lineup = lineup or ("default" if language == "en" else "multilingual")
    chosen, named = read_lineup(lineup, members, settings)
    plan = Balance.parse(balance or chosen.balance)
    if (voting := (voting or chosen.voting).lower()) not in VOTING:
        raise unknown_name("voting rule", voting, VOTING)
    vectors = Path(vectors).expanduser().absolute() if vectors else None
    specs = tuple(
        spec.with_settings(vectors=str(vectors)) if vectors and spec.accepts("vectors") else spec
        for spec in named
    )
    searching = "auto" in plan
    if vectors and specs == named and "lexicon" not in plan and not searching:
        raise InputError("--vectors has no use here. Add a fastText or Keras member, or --balance lexicon.")
    if (translator or pivots) and "back-translate" not in plan and not searching:
        raise InputError("--translator and --pivots serve back-translation. Add --balance back-translate.")
    sources = ([extra] if isinstance(extra, Source) else extra) or chosen.extra
    if not sources and (label_map or "external" in plan):
        raise InputError(
            f"{'label_map' if label_map else '--balance external'} needs a corpus. Add --extra DATA."
        )
    pivots = [pivot.strip() for pivot in pivots.split(",")] if isinstance(pivots, str) else pivots
    return Recipe(
        members=specs,
        balance=plan,
        voting=voting,
        folds=int(folds),
        seeds=tuple(range(seed, seed + seeds)),
        extra=tuple(load_extra(it, options) for it in sources),
        label_map=label_map or {},
        resources=Resources(translator or "apertium", tuple(filter(None, pivots)), language, vectors),
        tune=TRIALS if tune is True else tune,
        harmless=tuple(map(str, np.atleast_1d(harmless).tolist())),
        sentences=sentences,
        jobs=jobs,
        cluster=cluster,
    )


def _language_code(typed: str) -> str:
    code = typed.strip().lower().replace("_", "-").partition("-")[0]
    if code in ("eng", "english"):
        return "en"
    if not (code.isalpha() and len(code) in (2, 3)):
        raise InputError(f'--language is "{typed}". Give a language code, such as en, de or hi.')
    return code


def has_extras(options: Mapping[str, Any]) -> bool:
    """Whether the options of `make_recipe` name an extra corpus, or a line-up that does."""
    lineup = read_preset("line-up", str(options.get("lineup") or "default"))
    return bool(options.get("extra") or lineup.get("extra"))
