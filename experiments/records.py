"""The best published scores, beside the line-up that wins out of fold on each corpus.

Only the winner is scored on the test set. Davidson has none, so a fifth of its rows is split off.

  paper  Every line-up that suits a corpus, with three seeds. For a GPU.
  cpu    One seed, and `deep` on OLID A alone.
  toy    100 rows of each corpus, two folds, and the linear member in place of each line-up's own.
"""

from dataclasses import replace

from brickbat.errors import InputError
from brickbat.notes import Caveat, caveats, tell
from brickbat.studies import (
    BOLD_RULE,
    columns_by_folds,
    cross_validate_all,
    make_recipe,
    present_tasks,
    results_folder,
    run_study,
    spread,
    tested,
    vote_system,
)

#: The best published macro-F1, and brickbat's goal.
RECORDS = {
    "olid-a": (0.834, 0.84),
    "olid-b": (0.799, 0.81),
    "olid-c": (0.696, 0.70),
    "hasoc2019-en": (0.795, 0.81),
    "hasoc2020-en": (0.899, 0.92),
    "davidson": (0.766, 0.78),
}
#: The line-ups that challenge the default on a CPU. On a GPU, `deep` challenges it everywhere.
CHALLENGERS = {"olid-a": ["deep"], "olid-b": ["with-solid"]}
OPTIONS = {"paper": {"seeds": 3}, "cpu": {}, "toy": {"folds": 2, "members": "linear"}}


def recipes(name, profile):
    found = {}
    for lineup in ["default", *CHALLENGERS.get(name, ()), *["deep"] * (profile == "paper")]:
        try:
            found[lineup] = make_recipe(lineup=lineup, **OPTIONS[profile])
        except InputError as error:
            tell(Caveat(f"Skipping {lineup}. {error}"))
    return found


def study(out, profile):
    with results_folder(out, "The published records", profile) as results:
        candidates, records = [], []
        for name, task in present_tasks(RECORDS, 100 if profile == "toy" else None).items():
            runs = cross_validate_all(task.without_test(), recipes(name, profile))
            systems = {lineup: vote_system(run) for lineup, run in runs.items()}
            cells = columns_by_folds(systems)
            candidates += [{"corpus": name, "line-up": lineup, **cells[lineup]} for lineup in runs]
            winner = max(systems, key=lambda lineup: systems[lineup].score)
            system = vote_system(replace(runs[winner], task=task))
            results.predictions(name, task, system.outcomes[0].test)
            record, goal = RECORDS[name]
            score = system.macro_f1("test").mean()
            records.append(
                {
                    "corpus": name,
                    "line-up": winner,
                    **tested(task, system),
                    "best published": spread(record),
                    "goal": spread(goal),
                    "verdict": "goal met"
                    if score >= goal
                    else "record passed"
                    if score > record
                    else "missed",
                }
            )
            for caveat in caveats(runs[winner].notes):
                results.note(f"{name}, {winner}: {caveat}")
        results.table("records", records, "Test macro-F1 of the line-up with the best out-of-fold score.")
        results.table("line-ups", candidates, f"Macro-F1, as mean ± sd over the folds. {BOLD_RULE}")
        with results.plot("records", "Test macro-F1 with its 95% interval, beside the record.") as (axes,):
            draw(axes, records)


def draw(axes, records):
    names = [row["corpus"] for row in records]
    intervals = [row["95% interval"] for row in records]
    axes.hlines(names, [it.value for it in intervals], [it.second for it in intervals])
    for column, style, label in (("test", "o", "brickbat"), ("best published", "kx", "best published")):
        axes.plot([row[column].value for row in records], names, style, label=label)
    axes.set(xlabel="macro-F1")
    axes.invert_yaxis()


if __name__ == "__main__":
    run_study(study, __doc__)
