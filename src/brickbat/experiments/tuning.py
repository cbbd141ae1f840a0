"""Searching members' settings out of fold, over the spaces in their presets."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from brickbat.errors import InputError
from brickbat.experiments.caveats import OPTIMISTIC
from brickbat.experiments.cross_validation import lay_out
from brickbat.experiments.recipe import Recipe
from brickbat.experiments.running import run_units
from brickbat.experiments.systems import vote_system
from brickbat.experiments.task import Task
from brickbat.models.spec import MemberSpec
from brickbat.progress import bar, log

_RANDOM_TRIALS = 5


def tune_members(
    task: Task, recipe: Recipe, jobs: int | None = None, at_random: bool = False
) -> tuple[Recipe, tuple[str, ...]]:
    """The recipe with each member's best settings, and what was chosen, in words.

    The first trials are drawn at random and the later ones near the best, unless all are to be `at_random`.
    """
    lay_out(task, recipe)  # Refuse bad input before any training.
    for spec in recipe.members:
        _check_space(spec)
    members, notes = [], []
    for spec in recipe.members:
        chosen = _search(task, recipe, spec, jobs, at_random) if spec.search else {}
        members.append(spec.with_settings(**chosen))
        described = ", ".join(f"{name} {value}" for name, value in chosen.items())
        notes.append(f"tune: {spec.name} {f'takes {described}' if chosen else 'keeps its settings'}.")
    if tuple(members) != recipe.members:
        notes.append(f"tune: the same rows chose these settings, so {OPTIMISTIC}.")
    return replace(recipe, members=tuple(members)), tuple(notes)


def _check_space(spec: MemberSpec) -> None:
    for name, values in spec.search.items():
        if not (isinstance(values, list) and values):
            raise InputError(f"Member {spec.name}, [search] {name}: give a list of values to try.")
        for value in values:
            spec.with_settings(**{name: value}).describe()


def _search(
    task: Task, recipe: Recipe, spec: MemberSpec, jobs: int | None, at_random: bool
) -> Mapping[str, Any]:
    """The best settings found, or none if the member's own are as good."""
    import optuna

    def settings(places: Mapping[str, int]) -> dict[str, Any]:
        return {name: spec.search[name][place] for name, place in places.items()}

    def macro_f1(changes: Mapping[str, Any]) -> float:
        run = lay_out(task, replace(recipe, members=(spec.with_settings(**changes),), seeds=recipe.seeds[:1]))
        run_units(run.units(), jobs, quiet=True)
        return float(vote_system(run.without_test()).macro_f1("oof")[0])

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    drawn = recipe.tune if at_random else _RANDOM_TRIALS
    sampler = optuna.samplers.TPESampler(seed=recipe.seeds[0], n_startup_trials=drawn)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    with bar(f"Tuning {spec.name}", recipe.tune + 1) as advance:
        own = macro_f1({})
        for _ in range(recipe.tune):
            advance(1)
            trial = study.ask()
            # Values are listed in order, so neighbours in a list are searched as neighbours.
            places = {
                name: trial.suggest_int(name, 0, len(values) - 1) for name, values in spec.search.items()
            }
            study.tell(trial, macro_f1(settings(places)))
        advance(1)
    log.info(f"tune: {spec.name} scores {own:.3f} as it is, and {study.best_value:.3f} in its best trial.")
    return settings(study.best_params) if study.best_value > own else {}
