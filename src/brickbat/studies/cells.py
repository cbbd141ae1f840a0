"""The numbers of a study's tables, and the tests that set their bold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from brickbat.arrays import Floats
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.folds import families
from brickbat.markup import Bold
from brickbat.stats.estimates import Estimate, macro_f1
from brickbat.stats.significance import Standing, sample_pairs, standings
from brickbat.stats.systems import Comparison, System
from brickbat.stats.tables import interval_text, p_text, spread_text
from brickbat.training.task import Task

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


def scored(gold: Sequence[str], predicted: Sequence[str], corpus: Corpus | None = None) -> dict[str, Cell]:
    """Macro-F1 and its interval. Given the rows' `corpus`, near-duplicates and groups count together."""
    labels, numbers = np.unique([gold, predicted], return_inverse=True)
    family = families(corpus) if corpus else None
    return _with_interval("macro-F1", macro_f1(numbers[0], numbers[1], len(labels), family))


def tested(task: Task, system: System) -> dict[str, Cell]:
    """A system's test macro-F1 and its bootstrap interval."""
    assert task.test_gold is not None
    return _with_interval("test", task.estimate(system))


def _with_interval(title: str, estimate: Estimate) -> dict[str, Cell]:
    interval = estimate.low, estimate.high
    return {title: spread(estimate.value), "95% interval": Number(interval_text(interval), *interval, "end")}


def columns_by_seeds(scores: Mapping[str, Floats], title: str = "macro-F1") -> dict[str, dict[str, Cell]]:
    """Each entry's cells under the papers' bold rule: Welch's test over the seeds. One seed gets no bold."""
    if any(len(own) < 2 for own in scores.values()):
        return {name: {title: spread(own)} for name, own in scores.items()}
    found = standings(
        {name: float(own.mean()) for name, own in scores.items()}, sample_pairs("welch", scores)
    )
    return {name: _cells(title, spread(own), found[name]) for name, own in scores.items()}


def _cells(title: str, number: Number, standing: Standing) -> dict[str, Cell]:
    number = replace(number, text=Bold(number.text)) if standing.bold else number
    return {title: number, "p vs best": "best" if standing.p is None else p_value(standing.p)}


def columns_by_folds(systems: Mapping[str, System]) -> dict[str, dict[str, Cell]]:
    """Each system's cells under brickbat's bold rule: the corrected t-test over their shared folds."""
    found = Comparison.of([replace(it, name=name) for name, it in systems.items()]).standings()
    numbers = {
        name: Number(it.score_text(), it.score, float(it.fold_f1().std(ddof=1)))
        for name, it in systems.items()
    }
    return {name: _cells("out of fold", numbers[name], found[name]) for name in systems}
