"""The page's first answers: the score, and whether the ensemble beats its best member."""

from dataclasses import dataclass

import numpy as np

from brickbat.ensemble.metrics import score
from brickbat.experiments.cross_validation import CrossValidation
from brickbat.experiments.estimates import Estimate, macro_f1
from brickbat.experiments.significance import Comparison, Interval
from brickbat.experiments.statistics import LEVEL
from brickbat.experiments.systems import System


@dataclass(frozen=True)
class Lead:
    """The ensemble's macro-F1 less a member's."""

    difference: float
    p: float
    significant: bool
    interval: Interval | None


@dataclass(frozen=True)
class Verdict:
    tested: bool
    score: Estimate
    #: The score of always answering with the largest training class.
    baseline: float
    #: Chosen out of fold. None where the ensemble has one member.
    best_member: str | None
    over_folds: Lead | None
    on_test: Lead | None

    @classmethod
    def of(cls, run: CrossValidation, comparison: Comparison) -> "Verdict":
        task, ensemble = run.task, comparison.systems[-1]
        if task.test_gold is None:
            gold, estimate = task.gold, macro_f1(task.gold, ensemble.predictions("oof"), task.classes)
        else:
            gold, mean = task.test_gold, float(ensemble.macro_f1("test").mean())
            estimate = Estimate(mean, *comparison.intervals[ensemble.name], len(gold))
        baseline = score(gold, np.full_like(gold, np.bincount(task.gold).argmax()), task.classes).macro_f1
        members = member_systems(run, comparison)
        best = max(members, key=lambda it: it.fold_f1().mean()).name if len(members) > 1 else None
        folds, test = (_lead(comparison, best, name) for name in ("corrected-t", "bootstrap"))
        return cls(task.test_gold is not None, estimate, baseline, best, folds, test)


def member_systems(run: CrossValidation, comparison: Comparison) -> list[System]:
    """A study's comparison holds other systems too."""
    names = {spec.name for spec in run.recipe.members}
    return [system for system in comparison.systems if system.name in names]


def _lead(comparison: Comparison, member: str | None, test: str) -> Lead | None:
    if not member or not (pair := comparison.pair(member, comparison.systems[-1].name, test)):
        return None
    # The ensemble comes last, so a pair holds the member's lead over it.
    interval = (0 - pair.interval[1], 0 - pair.interval[0]) if pair.interval else None
    return Lead(0 - pair.difference, pair.p_holm, pair.p_holm < LEVEL, interval)
