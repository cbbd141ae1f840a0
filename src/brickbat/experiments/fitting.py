"""From a task and a recipe to a finished run. `train`, the classifier and the studies all come here."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from brickbat.ensemble.model import Ensemble
from brickbat.ensemble.voting import Vote
from brickbat.experiments.auto_balance import choose_balance
from brickbat.experiments.cross_validation import CrossValidation, lay_out
from brickbat.experiments.recipe import Recipe
from brickbat.experiments.running import run_units
from brickbat.experiments.systems import System
from brickbat.experiments.task import Task
from brickbat.progress import log


@dataclass
class Stopwatch:
    seconds: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[name] = round(time.perf_counter() - started, 2)


def cross_validate(
    task: Task, recipe: Recipe, jobs: int | None = None, stopwatch: Stopwatch | None = None
) -> CrossValidation:
    """Train every member on every fold of every seed, or take it from the cache."""
    stopwatch = stopwatch or Stopwatch()
    verdict: tuple[str, ...] = ()
    if "auto" in recipe.balance:
        with stopwatch.stage("choosing a remedy"):
            recipe, verdict = choose_balance(task, recipe, jobs)
    with stopwatch.stage("preparing"):
        run = lay_out(task, recipe)
    run = replace(run, notes=(*verdict, *run.notes))
    for note in run.notes:
        log.info(note)
    with stopwatch.stage("training"):
        run_units(run.units(), jobs)
    return run


def build_model(run: CrossValidation, system: System) -> Ensemble:
    """The first seed's fold models under the vote of `system`, less the members that it gives no weight."""
    first, outcome = run.rounds[0], system.outcomes[0]
    voters = [
        (member, weight) for member, weight in zip(first.members, outcome.vote.weights, strict=True) if weight
    ]
    names = {"oof": "out of fold", "test": "test"}
    about = {
        "data": run.task.corpus.name,
        "counts": run.task.corpus.counts(),
        "scores": {names[split]: scores.macro_f1 for split, scores in outcome.scores.items()},
        "settings": run.recipe.summary(),
        "notes": [*run.notes, *unused_members(run, system)],
    }
    return Ensemble(
        run.task.labels,
        tuple(member.pooled() for member, _ in voters),
        Vote(tuple(weight for _, weight in voters), outcome.vote.power),
        tuple(first.priors.mean(axis=0).tolist()),
        about,
    )


def unused_members(run: CrossValidation, system: System) -> list[str]:
    weights = zip(run.recipe.members, system.outcomes[0].vote.weights, strict=True)
    unused = ", ".join(spec.name for spec, weight in weights if not weight)
    return [f"Left out of the saved model, having earned no weight in the vote: {unused}."] if unused else []
