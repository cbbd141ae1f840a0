"""From a task and a recipe to a finished run. `train`, the classifier and the studies all come here."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from typing import Any, TypeVar

from brickbat.ensemble.flagging import Flagging
from brickbat.ensemble.harm import harmful_labels
from brickbat.ensemble.model import Ensemble
from brickbat.ensemble.voting import Vote
from brickbat.experiments.auto_balance import choose_balance
from brickbat.experiments.caveats import caveats
from brickbat.experiments.cross_validation import CrossValidation, lay_out
from brickbat.experiments.estimates import macro_f1
from brickbat.experiments.recipe import Recipe
from brickbat.experiments.running import run_units
from brickbat.experiments.systems import Outcome, System
from brickbat.experiments.task import Task
from brickbat.experiments.tuning import tune_members
from brickbat.progress import log

Key = TypeVar("Key")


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
    run = _plan(task, recipe, jobs, stopwatch)
    for note in run.notes:
        log.info(note)
    with stopwatch.stage("training"):
        run_units(run.units(), jobs)
    return run


def cross_validate_all(task: Task, recipes: Mapping[Key, Recipe]) -> dict[Key, CrossValidation]:
    """Several recipes on the same folds. Their units share one queue, so that no core waits."""
    runs = {key: _plan(task, recipe, None, Stopwatch()) for key, recipe in recipes.items()}
    run_units([unit for run in runs.values() for unit in run.units()])
    return runs


def _plan(task: Task, recipe: Recipe, jobs: int | None, stopwatch: Stopwatch) -> CrossValidation:
    verdict: tuple[str, ...] = ()
    if "auto" in recipe.balance:
        with stopwatch.stage("choosing a remedy"):
            recipe, verdict = choose_balance(task, recipe, jobs)
    if recipe.tune:
        with stopwatch.stage("tuning"):
            recipe, chosen = tune_members(task, recipe, jobs)
        verdict += chosen
    with stopwatch.stage("preparing"):
        run = lay_out(task, recipe)
    return replace(run, notes=(*verdict, *run.notes))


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
        "reference": _reference(run.task, outcome),
        "meanings": {it: own for it, own in run.task.corpus.meanings.items() if it in run.task.labels},
        "settings": run.recipe.summary(),
        "notes": [*run.notes, *unused_members(run, system)],
    }
    labels, members = run.task.labels, tuple(member.pooled() for member, _ in voters)
    weightiest = max(range(len(voters)), key=lambda at: voters[at][1])
    harmful = harmful_labels(labels, run.task.corpus.meanings, members[weightiest].harmless)
    caveat = " (optimistic, as the run's scores are)" * bool(caveats(run.notes))
    basis = f"out of fold{caveat}"
    return Ensemble(
        labels,
        members,
        Vote(tuple(weight for _, weight in voters), outcome.vote.power),
        tuple(first.priors.mean(axis=0).tolist()),
        about,
        Flagging.measure(labels, harmful, outcome.out_of_fold, run.task.gold, first.folds, basis),
    )


def _reference(task: Task, outcome: Outcome) -> dict[str, Any]:
    """The score that `evaluate` compares new rows with."""
    rows, gold, probabilities = "out of fold", task.gold, outcome.out_of_fold
    if task.test_gold is not None and outcome.test is not None:
        rows, gold, probabilities = "the test set", task.test_gold, outcome.test
    return {"rows": rows, "macro_f1": asdict(macro_f1(gold, probabilities.argmax(axis=1), task.classes))}


def unused_members(run: CrossValidation, system: System) -> list[str]:
    weights = zip(run.recipe.members, system.outcomes[0].vote.weights, strict=True)
    unused = ", ".join(spec.name for spec, weight in weights if not weight)
    return [f"Left out of the saved model, having earned no weight in the vote: {unused}."] if unused else []
