"""Searches out of fold: `--balance auto` among the remedies, and `--tune` among the members' settings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from brickbat.balance.plan import METHODS, Balance
from brickbat.balance.rebalancing import check_balance
from brickbat.errors import InputError
from brickbat.markup import plain_table
from brickbat.members.spec import MemberSpec, member
from brickbat.notes import Caveat, MethodNote, Note, tell
from brickbat.progress import bar
from brickbat.stats.estimates import LEVEL
from brickbat.stats.significance import against, corrected_t
from brickbat.stats.systems import System
from brickbat.stats.tables import p_text
from brickbat.training.cross_validation import lay_out, vote_system
from brickbat.training.layout import Layout
from brickbat.training.recipe import Recipe
from brickbat.training.running import run_units
from brickbat.training.task import Task

_DEFAULT = "tuned-threshold"
#: The quickest first, since the budget may end the list.
_CANDIDATES = (
    "threshold",
    "none",
    "oversample",
    "weighted",
    "undersample",
    "combi",
    "oversample:ratio=1",
    "undersample:ratio=1",
    "external",
    "lexicon",
    "back-translate",
    "mask-fill",
)
#: Only networks can try these.
_LOSSES = ("focal", "weighted-focal", "focal:gamma=2")
_FINALISTS = 2
_RANDOM_TRIALS = 5
_OPTIMISTIC = "so the out-of-fold scores are optimistic"


def choose_balance(task: Task, recipe: Recipe) -> tuple[Recipe, tuple[Note, ...]]:
    """The recipe with the chosen remedy, and the verdict.

    The linear member tries every remedy. If the line-up has a network, a cheap version of it then
    judges the best of those and the focal losses.
    """
    Layout(task, replace(recipe, balance=Balance.parse(_DEFAULT)))  # Refuse bad input before any training.
    network = _cheap_network(recipe.members)
    budget = recipe.balance.parameter("auto", "budget") / (2 if network else 1)
    fitting = (it for it in _CANDIDATES if task.targets.exclusive or not METHODS[it.partition(":")[0]].apply)
    candidates = [name for name in fitting if _is_possible(name, task, recipe)]
    trials = _try(task, recipe, member("linear"), candidates, budget)
    if network:
        trials = _try(task, recipe, network, [*list(trials)[:_FINALISTS], *_LOSSES], budget) or trials
    winner = next((name for name, gains in trials.items() if gains), None)
    verdict = (
        Caveat(f"auto: chose {winner}. The same rows chose it, {_OPTIMISTIC}.")
        if winner
        else Note(f"auto: no remedy beat {_DEFAULT} by more than noise, so it stays.")
    )
    return replace(recipe, balance=Balance.parse(winner or _DEFAULT)), (verdict,)


def _trial(task: Task, recipe: Recipe, spec: MemberSpec) -> System:
    run = lay_out(task, replace(recipe, members=(spec,), seeds=recipe.seeds[:1]))
    run_units(run.units(), recipe, quiet=True)
    return vote_system(replace(run, task=task.without_test()))


def _try(
    task: Task, recipe: Recipe, probe: MemberSpec, names: Sequence[str], budget: float
) -> dict[str, bool]:
    """The remedies tried, best first, each with whether it beats the default by more than noise."""
    # Seconds are estimated, for two cores, since the clock would give another answer on each run.
    texts = task.corpus.texts
    fit, megabytes = (recipe.folds - 1) * probe.cost(texts) / 2, sum(map(len, texts)) / 1e6
    spent = accumulate(fit + METHODS[name.partition(":")[0]].cost * megabytes for name in names)
    affordable = [name for name, seconds in zip(names, spent, strict=True) if fit + seconds <= budget]
    if left := names[len(affordable) :]:
        tell(Note(f"auto: no time left for {probe.name} to try {', '.join(left)}."))
    if not affordable:
        return {}
    tell(Note(f"auto: trying remedies with {probe.name}."))
    systems = {
        it: _trial(task, replace(recipe, balance=Balance.parse(it)), probe) for it in (_DEFAULT, *affordable)
    }
    base = systems.pop(_DEFAULT)
    ranked = sorted(systems, key=lambda name: -systems[name].score)
    p = against(
        _DEFAULT, {_DEFAULT: base.fold_f1()} | {it: systems[it].fold_f1() for it in ranked}, corrected_t
    )
    rows = (
        [it, f"{systems[it].score:.3f}", f"{systems[it].score - base.score:+.3f}", p_text(p[it])]
        for it in ranked
    )
    grid = [["remedy", "out of fold", "gain", "p"], [_DEFAULT, f"{base.score:.3f}", "", ""], *rows]
    tell(Note(plain_table(grid)))
    return {name: systems[name].score > base.score and p[name] < LEVEL for name in ranked}


def _is_possible(name: str, task: Task, recipe: Recipe) -> bool:
    try:
        check_balance(Balance.parse(name), recipe.resources, task.classes, task.targets.exclusive)
    except InputError as error:
        tell(Note(f"auto: skipping {name}. {error}"))
        return False
    return name != "external" or bool(recipe.extra)


def _cheap_network(members: Sequence[MemberSpec]) -> MemberSpec | None:
    networks = (it for it in members if it.implementation.takes_focal_loss)
    largest = max(networks, key=lambda it: it.implementation.cost, default=None)
    return largest and largest.with_settings(**largest.build().cheaper_settings())


def tune_members(task: Task, recipe: Recipe, at_random: bool = False) -> tuple[Recipe, tuple[Note, ...]]:
    """The recipe with each member's best settings, and what was chosen, in words.

    The first trials are drawn at random and the later ones near the best, unless all are to be `at_random`.
    """
    Layout(task, recipe)  # Refuse bad input before any training.
    for spec in recipe.members:
        for name, value in ((name, value) for name, values in spec.search.items() for value in values):
            spec.with_settings(**{name: value}).describe()
    members, notes = [], list[Note]()
    for spec in recipe.members:
        chosen = _search(task, recipe, spec, at_random) if spec.search else {}
        members.append(spec.with_settings(**chosen))
        described = ", ".join(f"{name} {value}" for name, value in chosen.items())
        notes.append(
            MethodNote(f"tune: {spec.name} {f'takes {described}' if chosen else 'keeps its settings'}.")
        )
    if tuple(members) != recipe.members:
        notes.append(Caveat(f"tune: the same rows chose these settings, {_OPTIMISTIC}."))
    return replace(recipe, members=tuple(members)), tuple(notes)


def _search(task: Task, recipe: Recipe, spec: MemberSpec, at_random: bool) -> Mapping[str, Any]:
    """The best settings found, or none if the member's own are as good."""
    import optuna

    def settings(places: Mapping[str, int]) -> dict[str, Any]:
        return {name: spec.search[name][place] for name, place in places.items()}

    def macro_f1(changes: Mapping[str, Any]) -> float:
        return _trial(task, recipe, spec.with_settings(**changes)).score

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
    tell(Note(f"tune: {spec.name} scores {own:.3f} as it is, and {study.best_value:.3f} in its best trial."))
    return settings(study.best_params) if study.best_value > own else {}
