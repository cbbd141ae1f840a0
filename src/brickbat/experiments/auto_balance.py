"""`--balance auto`: trying remedies out of fold with cheap stand-ins for the members."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from brickbat.balance.plan import Balance
from brickbat.balance.rebalancing import check_balance
from brickbat.errors import InputError
from brickbat.experiments.caveats import OPTIMISTIC
from brickbat.experiments.cross_validation import lay_out
from brickbat.experiments.recipe import Recipe
from brickbat.experiments.running import run_units
from brickbat.experiments.statistics import LEVEL, corrected_t, holm
from brickbat.experiments.systems import System, vote_system
from brickbat.experiments.tables import p_text
from brickbat.experiments.task import Task
from brickbat.markup import plain_table
from brickbat.models.spec import MemberSpec, member
from brickbat.progress import log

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


def choose_balance(task: Task, recipe: Recipe, jobs: int | None) -> tuple[Recipe, tuple[str, ...]]:
    """The recipe with the chosen remedy, and the verdict in words.

    The linear member tries every remedy. If the line-up has a network, a cheap version of it then
    judges the best of those and the focal losses.
    """
    lay_out(task, replace(recipe, balance=Balance.parse(_DEFAULT)))  # Refuse bad input before any training.
    budget = recipe.balance.parameter("auto", "budget")
    started = time.monotonic()
    network = _cheap_network(recipe.members)
    candidates = [name for name in _CANDIDATES if _is_possible(name, task, recipe)]
    trials = _try(task, recipe, member("linear"), candidates, started + budget / (2 if network else 1), jobs)
    if network and time.monotonic() < started + budget:
        finalists = [trial.name for trial, _ in trials[:_FINALISTS]]
        trials = _try(task, recipe, network, [*finalists, *_LOSSES], started + budget, jobs) or trials
    winner = next((trial.name for trial, gain in trials if gain), None)
    if winner is None:
        verdict = f"auto: no remedy beat {_DEFAULT} by more than noise, so it stays."
    else:
        verdict = f"auto: chose {winner}. The same rows chose it, so {OPTIMISTIC}."
    return replace(recipe, balance=Balance.parse(winner or _DEFAULT)), (verdict,)


def _is_possible(name: str, task: Task, recipe: Recipe) -> bool:
    try:
        check_balance(Balance.parse(name), recipe.resources, task.classes)
    except InputError as error:
        log.info(f"auto: skipping {name}. {error}")
        return False
    return name != "external" or bool(recipe.extra)


def _cheap_network(members: Sequence[MemberSpec]) -> MemberSpec | None:
    networks = sorted(
        (it for it in members if it.implementation.takes_focal_loss), key=lambda it: -it.implementation.cost
    )
    if not networks:
        return None
    return networks[0].with_settings(**networks[0].build(2).cheaper_settings())


def _systems(
    task: Task, recipe: Recipe, probe: MemberSpec, names: Sequence[str], deadline: float, jobs: int | None
) -> Iterator[System]:
    longest = 0.0
    for name in (_DEFAULT, *names):
        started = time.monotonic()
        if name != _DEFAULT and started + longest > deadline:
            log.info(f"auto: no time left for {probe.name} to try {', '.join(names[names.index(name) :])}.")
            return
        run = lay_out(
            task, replace(recipe, members=(probe,), balance=Balance.parse(name), seeds=recipe.seeds[:1])
        )
        run_units(run.units(), jobs, quiet=True)
        yield vote_system(run.without_test(), name)
        longest = time.monotonic() - started


def _try(
    task: Task, recipe: Recipe, probe: MemberSpec, names: Sequence[str], deadline: float, jobs: int | None
) -> list[tuple[System, bool]]:
    """The remedies tried, best first, each with whether it beats the default by more than noise."""
    log.info(f"auto: trying remedies with {probe.name}.")
    default, *tried = _systems(task, recipe, probe, names, deadline, jobs)
    tried.sort(key=lambda system: -system.fold_f1().mean())
    base = default.fold_f1()
    gains = [system.fold_f1().mean() - base.mean() for system in tried]
    p_values = holm([corrected_t(system.fold_f1(), base, recipe.folds) for system in tried])
    grid = [["remedy", "out of fold", "gain", "p"], [_DEFAULT, f"{base.mean():.3f}", "", ""]]
    for system, gain, p in zip(tried, gains, p_values, strict=True):
        grid.append([system.name, f"{system.fold_f1().mean():.3f}", f"{gain:+.3f}", p_text(p)])
    log.info(plain_table(grid))
    return [(system, gain > 0 and p < LEVEL) for system, gain, p in zip(tried, gains, p_values, strict=True)]
