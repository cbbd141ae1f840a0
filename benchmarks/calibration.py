"""What calibration and reading by sentences do, out of fold: `calibration.py LINEUP CORPUS...`.

The error is the mean gap between a probability and the true rate, over ten bins and all the labels.
"""

import sys
from dataclasses import replace

import numpy as np

from brickbat.inference.vote import Readings
from brickbat.stats.estimates import score
from brickbat.training.fitting import cross_validate
from brickbat.training.recipe import make_recipe
from brickbat.training.task import load_task


def calibration_error(probabilities, truth):
    bins = np.minimum(probabilities * 10, 9).astype(int) + 10 * np.arange(truth.shape[1])
    return np.abs(np.bincount(bins.ravel(), (probabilities - truth).ravel())).sum() / truth.size


if __name__ == "__main__":
    print("corpus, error before and after calibration, macro-F1 of whole texts and with sentences")
    for name in sys.argv[2:]:
        task = load_task(name)
        run = cross_validate(task, make_recipe(lineup=sys.argv[1]))
        first, rule = run.rounds[0], run.layout.rule
        readings = run.out_of_fold(first, first.members)
        rows = first.priors[first.folds], task.targets, first.folds
        whole = replace(rule, harmless=()).cross_fit(Readings(readings.whole), *rows)
        found = rule.cross_fit(readings, *rows)
        errors = (calibration_error(it, task.targets.shares) for it in (found.leaning, found.probabilities))
        scores = (score(task.gold, it.chosen, task.classes).macro_f1 for it in (whole, found))
        print(name, *(f"{it:.4f}" for it in (*errors, *scores)), flush=True)
