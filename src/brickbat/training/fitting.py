"""From a task and a recipe to a finished run. `train`, the classifier and the studies all come here."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

from brickbat.corpora.overlap import row_hashes
from brickbat.inference.card import About, Reference
from brickbat.inference.flagging import Flagging, HeldOutRows
from brickbat.inference.model import Ensemble
from brickbat.notes import MethodNote, Note, caveats, tell
from brickbat.stats.systems import System
from brickbat.training.cross_validation import CrossValidation, lay_out
from brickbat.training.recipe import Recipe
from brickbat.training.running import run_units
from brickbat.training.searches import choose_balance, tune_members
from brickbat.training.task import Task

Key = TypeVar("Key")


@dataclass
class Stopwatch:
    seconds: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[name] = round(time.perf_counter() - started, 2)


def cross_validate(task: Task, recipe: Recipe, stopwatch: Stopwatch | None = None) -> CrossValidation:
    """Train every member on every fold of every seed, or take it from the cache."""
    stopwatch = stopwatch or Stopwatch()
    run = _plan(task, recipe, stopwatch)
    tell(*run.notes, *run.count_notes())
    with stopwatch.stage("training"):
        run_units(run.units(), recipe)
    return run


def cross_validate_all(task: Task, recipes: Mapping[Key, Recipe]) -> dict[Key, CrossValidation]:
    """Several recipes on the same folds. Their units share one queue, so that no core waits."""
    runs = {key: _plan(task, recipe, Stopwatch()) for key, recipe in recipes.items()}
    tell(*(note for run in runs.values() for note in run.notes))
    run_units([unit for run in runs.values() for unit in run.units()], *recipes.values())
    return runs


def _plan(task: Task, recipe: Recipe, stopwatch: Stopwatch) -> CrossValidation:
    verdict: tuple[Note, ...] = ()
    if "auto" in recipe.balance:
        with stopwatch.stage("choosing a remedy"):
            recipe, verdict = choose_balance(task, recipe)
    if recipe.tune:
        with stopwatch.stage("tuning"):
            recipe, chosen = tune_members(task, recipe)
        verdict += chosen
    with stopwatch.stage("preparing"):
        run = lay_out(task, recipe)
    return replace(run, notes=(*verdict, *run.notes))


def build_model(run: CrossValidation, system: System) -> Ensemble:
    """The first seed's fold models under the vote of `system`, less the members that it gives no weight."""
    task, first, outcome = run.task, run.rounds[0], system.outcomes[0]
    voters = [(it, weight) for it, weight in zip(first.members, outcome.vote.weights, strict=True) if weight]
    about = About(
        data=task.corpus.name,
        counts=task.corpus.counts(),
        scores={split.replace("oof", "out of fold"): it.macro_f1 for split, it in outcome.scores.items()},
        reference=Reference(
            "out of fold" if task.test_gold is None else "the test set",
            task.estimate(replace(system, outcomes=(outcome,))),
        ),
        meanings={it: own for it, own in task.corpus.meanings.items() if it in task.labels},
        shares=dict(zip(task.corpus.names, task.targets.priors().tolist(), strict=False)),
        settings=run.recipe.summary(),
        notes=[*caveats(task.notes()), *run.notes, *run.count_notes(), *unused_members(run, system)],
    )
    basis = "out of fold" + " (optimistic, as the run's scores are)" * bool(caveats(run.notes))
    held_out = HeldOutRows(outcome.out_of_fold.probabilities, task.gold, first.folds, task.family, basis)
    return Ensemble(
        task.labels,
        tuple(member.pooled() for member, _ in voters),
        replace(outcome.vote, weights=tuple(weight for _, weight in voters)),
        tuple(first.priors.mean(axis=0).tolist()),
        about,
        Flagging.measure(task.labels, run.layout.harmful, held_out),
        row_hashes(task.corpus, *map(task.barred.removed_from, run.layout.extras)),
    )


def unused_members(run: CrossValidation, system: System) -> list[Note]:
    weights = zip(run.recipe.members, system.outcomes[0].vote.weights, strict=True)
    unused = ", ".join(spec.name for spec, weight in weights if not weight)
    note = MethodNote(f"Left out of the saved model, having earned no weight in the vote: {unused}.")
    return [note] if unused else []
