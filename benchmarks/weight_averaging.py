"""What averaging the folds' weights costs, beside averaging their probabilities.

The models learn one corpus and are scored on the training rows of another, so no test set is used.
"""

import sys
from dataclasses import replace

import numpy as np

from brickbat.data_sources.label_maps import map_labels
from brickbat.data_sources.loading import load_corpus
from brickbat.ensemble.metrics import score
from brickbat.experiments.fitting import cross_validate
from brickbat.experiments.recipe import make_recipe
from brickbat.experiments.systems import vote_system
from brickbat.experiments.training import load_task

ROWS = 600

if __name__ == "__main__":
    task = load_task(sys.argv[1]).without_test()
    other = map_labels(load_corpus(sys.argv[2]), task.corpus).take(range(ROWS))
    gold = np.array([task.labels.index(label) for label in other.labels])
    run = cross_validate(task, make_recipe(members="roberta,toxic-bert"))
    first = run.rounds[0]
    for folds in first.members:
        vote = vote_system(run, members=[folds.spec.name]).outcomes[0].vote
        predicted = {}
        for average in ("weights", "probabilities"):
            pooled = replace(folds, spec=folds.spec.with_settings(average=average)).pooled()
            voted = vote.apply(pooled.predict_proba(other.texts)[None], first.priors.mean(axis=0))
            predicted[average] = voted.argmax(axis=1)
        scores = ", ".join(
            f"{name} {score(gold, own, task.classes).macro_f1:.3f}" for name, own in predicted.items()
        )
        print(f"{folds.spec.name}: {scores}, agreement {np.mean(np.equal(*predicted.values())):.3f}")
