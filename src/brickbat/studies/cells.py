"""The numbers of a study's tables, and the tests that set their bold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from brickbat.arrays import Floats
from brickbat.experiments.estimates import Estimate, macro_f1
from brickbat.experiments.statistics import LEVEL, corrected_t, holm, welch
from brickbat.experiments.systems import System
from brickbat.experiments.tables import interval_text, p_text, spread_text
from brickbat.experiments.task import Task
from brickbat.markup import Bold

Test = Callable[[Floats, Floats], float]
#: For the caption of a table with `columns_by_folds`.
BOLD_RULE = "Bold marks the best and all that are not worse by the corrected t-test with Holm's correction."


@dataclass(frozen=True)
class Number:
    """A cell that is rounded for the page and exact in the CSV."""

    text: str
    value: float
    #: A second number, such as a deviation, and the word that its column adds to the title.
    second: float | None = None
    suffix: str = "sd"


Cell = str | Number


def spread(scores: ArrayLike, bold: bool = False) -> Number:
    """One score, or the mean ± sd of several."""
    values = np.asarray(scores, dtype=float)
    text, sd = spread_text(values), float(values.std(ddof=1)) if values.size > 1 else None
    return Number(Bold(text) if bold else text, float(values.mean()), sd)


def gain(difference: float) -> Number:
    return Number(f"{difference:+z.3f}", float(difference))


def p_value(p: float) -> Number:
    return Number(p_text(p), float(p))


def scored(gold: Sequence[str], predicted: Sequence[str]) -> dict[str, Cell]:
    """Macro-F1 and its bootstrap interval."""
    labels, numbers = np.unique([gold, predicted], return_inverse=True)
    return _with_interval("macro-F1", macro_f1(numbers[0], numbers[1], len(labels)))


def tested(task: Task, system: System) -> dict[str, Cell]:
    """A system's test macro-F1 and its bootstrap interval."""
    assert task.test_gold is not None
    return _with_interval("test", macro_f1(task.test_gold, system.predictions("test"), task.classes))


def _with_interval(title: str, estimate: Estimate) -> dict[str, Cell]:
    interval = estimate.low, estimate.high
    return {title: spread(estimate.value), "95% interval": Number(interval_text(interval), *interval, "end")}


def against(reference: str, scores: Mapping[str, Floats], test: Test = welch) -> dict[str, float]:
    """The p-value of each other entry against `reference`, after Holm's correction."""
    others = [name for name in scores if name != reference]
    return dict(zip(others, holm([test(scores[name], scores[reference]) for name in others]), strict=True))


def _columns(scores: Mapping[str, Floats], title: str, test: Test) -> dict[str, dict[str, Cell]]:
    best = max(scores, key=lambda name: scores[name].mean())
    p = against(best, scores, test)
    return {
        name: {
            title: spread(own, bold=name == best or p[name] >= LEVEL),
            "p vs best": "best" if name == best else p_value(p[name]),
        }
        for name, own in scores.items()
    }


def columns_by_seeds(scores: Mapping[str, Floats], title: str = "macro-F1") -> dict[str, dict[str, Cell]]:
    """Each entry's cells under the papers' bold rule: Welch's test over the seeds. One seed gets no bold."""
    if any(len(own) < 2 for own in scores.values()):
        return {name: {title: spread(own)} for name, own in scores.items()}
    return _columns(scores, title, welch)


def columns_by_folds(systems: Mapping[str, System]) -> dict[str, dict[str, Cell]]:
    """Each system's cells under brickbat's bold rule: the corrected t-test over their shared folds."""
    scores = {name: system.fold_f1() for name, system in systems.items()}
    return _columns(scores, "out of fold", partial(corrected_t, folds=next(iter(scores.values())).shape[1]))
