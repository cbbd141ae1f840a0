"""What averaging the folds' weights costs, beside averaging their probabilities.

The models learn one corpus and are scored on the training rows of another, so no test set is used.
"""

import sys
from dataclasses import replace

import numpy as np

from brickbat.corpora.label_maps import map_labels
from brickbat.corpora.loading import load_corpus
from brickbat.inference.vote import Readings
from brickbat.stats.estimates import score
from brickbat.training.cross_validation import vote_system
from brickbat.training.fitting import cross_validate
from brickbat.training.recipe import make_recipe
from brickbat.training.task import load_task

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
            voted = vote.apply(Readings(pooled.predict_proba(other.texts)[None]), first.priors.mean(axis=0))
            predicted[average] = voted.chosen
        scores = ", ".join(
            f"{name} {score(gold, own, task.classes).macro_f1:.3f}" for name, own in predicted.items()
        )
        print(f"{folds.spec.name}: {scores}, agreement {np.mean(np.equal(*predicted.values())):.3f}")
