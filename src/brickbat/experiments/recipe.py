"""Everything that is chosen before training, but the data itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from brickbat.balance.plan import Balance
from brickbat.balance.rebalancing import describe_translator
from brickbat.balance.rows import Resources
from brickbat.data_sources.corpus import Corpus
from brickbat.data_sources.loading import load_corpus
from brickbat.data_sources.options import AUTOMATIC, ReadOptions
from brickbat.ensemble.lineup import Members, read_lineup
from brickbat.ensemble.voting import VOTING
from brickbat.errors import InputError, unknown_name
from brickbat.models.spec import MemberSpec

Source = str | Path | Corpus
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
    options: ReadOptions = AUTOMATIC,
) -> Recipe:
    """A recipe from the options of `brickbat train`. What is not given comes from the line-up."""
    for name, value, least in (
        ("folds", folds, 2),
        ("seeds", seeds, 1),
        ("seed", seed, 0),
        ("tune", tune, 0),
    ):
        if value < least:
            raise InputError(f"--{name} is {value}. Give {least} or more.")
    language = _language_code(language)
    chosen = read_lineup(lineup or ("default" if language == "en" else "multilingual"), members, settings)
    plan = Balance.parse(balance or chosen.balance)
    if (voting := (voting or chosen.voting).lower()) not in VOTING:
        raise unknown_name("voting rule", voting, VOTING)
    vectors = Path(vectors).expanduser().absolute() if vectors else None
    specs = tuple(
        spec.with_settings(vectors=str(vectors)) if vectors and spec.accepts("vectors") else spec
        for spec in chosen.members
    )
    searching = "auto" in plan
    if vectors and specs == chosen.members and "lexicon" not in plan and not searching:
        raise InputError("--vectors has no use here. Add a fastText or Keras member, or --balance lexicon.")
    if (translator or pivots) and "back-translate" not in plan and not searching:
        raise InputError("--translator and --pivots serve back-translation. Add --balance back-translate.")
    sources = ([extra] if isinstance(extra, Source) else extra) or chosen.extra
    if not sources and (label_map or "external" in plan):
        raise InputError(
            f"{'--label-map' if label_map else '--balance external'} needs a corpus. Add --extra DATA."
        )
    pivots = [pivot.strip() for pivot in pivots.split(",")] if isinstance(pivots, str) else pivots
    return Recipe(
        members=specs,
        balance=plan,
        voting=voting,
        folds=int(folds),
        seeds=tuple(range(seed, seed + seeds)),
        extra=tuple(it if isinstance(it, Corpus) else load_corpus(it, options.as_hints()) for it in sources),
        label_map=label_map or {},
        resources=Resources(translator or "apertium", tuple(filter(None, pivots)), language, vectors),
        tune=TRIALS if tune is True else tune,
    )


def _language_code(typed: str) -> str:
    code = typed.strip().lower().replace("_", "-").partition("-")[0]
    if code in ("eng", "english"):
        return "en"
    if not (code.isalpha() and len(code) in (2, 3)):
        raise InputError(f'--language is "{typed}". Give a language code, such as en, de or hi.')
    return code
