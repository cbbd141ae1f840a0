"""What each remedy for imbalance does on OLID level B, and what oversampling before the split would claim.

  paper  The default RoBERTa member, three seeds.
  cpu    One seed, and a RoBERTa of eight layers of which one is trained, for two epochs.
  toy    The linear member alone on the bundled posts.

Every remedy runs with the threshold left alone, to show its own effect. No test set is scored.
"""

from dataclasses import replace

import numpy as np
from imblearn.over_sampling import RandomOverSampler
from sklearn.model_selection import StratifiedKFold

from brickbat import member
from brickbat.balance.plan import Balance
from brickbat.corpora.targets import Examples
from brickbat.members.member import Lesson
from brickbat.runs import demo_corpus
from brickbat.stats.estimates import score
from brickbat.stats.significance import corrected_t
from brickbat.studies import against, make_recipe, p_value, present_corpora, results_folder, run_study, spread
from brickbat.training.cross_validation import vote_system
from brickbat.training.fitting import cross_validate
from brickbat.training.task import load_task

THRESHOLDS = ["threshold", "tuned-threshold"]
REMEDIES = ["oversample", "undersample", "combi", "weighted", "focal", "weighted-focal"]
AUGMENTERS = ["mask-fill", "lexicon", "external", "back-translate"]
SHALLOW = {"layers": 8, "trained_layers": 1, "learning_rate": 3e-4, "epochs": 2, "min_steps": 0}


def oversampled_before_the_split(task, spec):
    """The mistake. brickbat's folds would keep the copies together, so this draws its own."""
    rows, gold = RandomOverSampler(random_state=0).fit_resample(np.arange(len(task.gold))[:, None], task.gold)
    texts = np.array(task.corpus.texts, dtype=object)[rows[:, 0]]
    predicted = np.empty_like(gold)
    for taught, held_out in StratifiedKFold(5, shuffle=True, random_state=0).split(texts, gold):
        trained = spec.fit(Lesson(Examples.labelled(texts[taught], gold[taught], task.classes)))
        predicted[held_out] = trained.predict_proba(texts[held_out]).argmax(axis=1)
    return score(gold, predicted, task.classes).macro_f1


def study(out, profile):
    with results_folder(out, "Remedies on OLID level B", profile) as results:
        results.table("remedies", *measure(profile))


def measure(profile):
    toy = profile == "toy"
    task = load_task(demo_corpus() if toy else "olid-b").without_test()
    members = ["linear"] + [member("roberta", **(SHALLOW if profile == "cpu" else {}))] * (not toy)
    base = make_recipe(members=members, seeds=3 if profile == "paper" else 1, sentences=False)
    extra = () if toy else tuple(present_corpora(["hasoc2019-en-task3"]))
    methods = [
        "none",
        *THRESHOLDS,
        *REMEDIES,
        *(it for it in AUGMENTERS if not toy and (extra or it != "external")),
    ]
    runs = {}
    for method in methods:
        balance = Balance.parse(method if method in ("none", *THRESHOLDS) else f"{method},none")
        runs[method] = cross_validate(
            task, replace(base, balance=balance, extra=extra * (method == "external"))
        )
    rows = {method: {"remedy": method} for method in methods}
    for name in (spec.name for spec in base.members):
        folds = {method: vote_system(run, members=[name]).fold_f1() for method, run in runs.items()}
        p = against("none", folds, corrected_t)
        for method, run in runs.items():
            rows[method] |= {
                name: spread(folds[method]),
                f"{name}, p vs none": p_value(p[method]) if method in p else "",
                f"{name}, then tuned": spread(vote_system(replace(run, recipe=base), members=[name]).score),
            }
    claimed = oversampled_before_the_split(task, member("linear"))
    return list(rows.values()), f"Oversampling before the split would claim {claimed:.3f} for linear."


if __name__ == "__main__":
    run_study(study, __doc__)
