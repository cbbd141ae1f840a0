"""Do OLID's levels B and C gain from starting at level A's layers, or from being learnt together?

Out of fold, for RoBERTa. No test set is scored.
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from brickbat import member
from brickbat.arrays import normalise
from brickbat.ensemble.metrics import score
from brickbat.ensemble.voting import cross_fit
from brickbat.experiments.fitting import cross_validate
from brickbat.experiments.recipe import make_recipe
from brickbat.experiments.task import Task
from brickbat.experiments.training import load_task


def trained(task, **settings):
    """RoBERTa's fold models, their out-of-fold probabilities, and the folds."""
    first = cross_validate(task, make_recipe(members=[member("roberta", **settings)])).rounds[0]
    return first.members[0], first.members[0].out_of_fold(first.folds), first.folds


def show(name, task, probabilities, folds):
    priors = np.tile(normalise(np.bincount(task.gold)), (len(folds), 1))
    voted = cross_fit(probabilities[None], priors, task.gold, folds, "equal", None)
    f1 = score(task.gold, voted.argmax(axis=1), task.classes).macro_f1
    loss = -np.log(probabilities[np.arange(len(folds)), task.gold]).mean()
    print(f"{task.corpus.name}  F1 {f1:.4f}  log loss {loss:.4f}  {name}", flush=True)


def from_level_a(tasks):
    # Level A labels every row of B and C alike, so it cannot give their labels away.
    model = trained(load_task("olid-a"))[0].pooled().models[0]
    with TemporaryDirectory() as folder:
        model.network.encoder.float().save_pretrained(folder)
        model.tokenizer.save(str(Path(folder, "tokenizer.json")))
        for task in tasks:
            show("from level A", task, *trained(task, model=folder)[1:])


def together(b, c):
    targets = dict(zip(c.corpus.ids, c.corpus.labels, strict=True))
    labels = [targets.get(id_, "UNT") for id_ in b.corpus.ids]
    joint = Task.of(replace(b.corpus, labels=tuple(labels)))
    _, probabilities, folds = trained(joint)
    untargeted = probabilities[:, joint.labels.index("UNT")]
    show("together", b, np.column_stack([1 - untargeted, untargeted]), folds)
    rows = np.flatnonzero(np.array(labels) != "UNT")
    columns = [joint.labels.index(label) for label in c.labels]
    targeted = Task.of(replace(joint.corpus.take(rows), name=c.corpus.name))
    show("together", targeted, normalise(probabilities[rows][:, columns]), folds[rows])


if __name__ == "__main__":
    tasks = load_task("olid-b"), load_task("olid-c")
    for task in tasks:
        show("alone", task, *trained(task)[1:])
    together(*tasks)
    from_level_a(tasks)
