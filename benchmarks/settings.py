"""Compare members' settings out of fold. No test set is scored.

python benchmarks/settings.py olid-c,hasoc2020-en linear:cleaning=kovacs linear:cleaning=ibrahim+lowercase
"""

import argparse
from dataclasses import replace

import numpy as np

from brickbat import member
from brickbat.cli.train import setting
from brickbat.training.cross_validation import vote_system
from brickbat.training.fitting import cross_validate
from brickbat.training.recipe import make_recipe
from brickbat.training.task import load_task


def variant(text):
    name, *assignments = text.split(":")
    settings = dict(map(setting, assignments))
    if "cleaning" in settings:
        settings["cleaning"] = settings["cleaning"].split("+")
    return replace(member(name, **settings), name=text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora")
    parser.add_argument("variants", nargs="+", type=variant)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    for corpus in arguments.corpora.split(","):
        task = load_task(corpus).without_test()
        run = cross_validate(task, make_recipe(members=arguments.variants, jobs=arguments.jobs))
        first = run.rounds[0]
        for folds in first.members:
            f1 = vote_system(run, members=[folds.spec.name]).macro_f1("oof")[0]
            loss = -np.log(
                run.out_of_fold(first, [folds]).whole[0, np.arange(len(task.gold)), task.gold]
            ).mean()
            seconds = sum(unit.seconds() for unit in folds.units)
            print(
                f"{corpus}  F1 {f1:.4f}  log loss {loss:.4f}  {seconds:4.0f} s  {folds.spec.name}",
                flush=True,
            )
        vote = vote_system(run).outcomes[0]
        print(f"{corpus}  F1 {vote.scores['oof'].macro_f1:.4f}  their vote: {np.round(vote.vote.weights, 2)}")
