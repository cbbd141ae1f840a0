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
from brickbat.ensemble.metrics import score
from brickbat.experiments.fitting import cross_validate
from brickbat.experiments.recipe import make_recipe
from brickbat.experiments.statistics import corrected_t, holm
from brickbat.experiments.systems import vote_system
from brickbat.experiments.tables import p_text
from brickbat.experiments.training import demo_corpus, load_task
from brickbat.markup import markdown_table
from brickbat.models.member import Examples, Lesson
from brickbat.models.trained import TrainedMember
from brickbat.studies import present_corpora, run_study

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
        trained = TrainedMember.fit(
            spec, Lesson(Examples.labelled(texts[taught], gold[taught], task.classes))
        )
        predicted[held_out] = trained.predict_proba(texts[held_out]).argmax(axis=1)
    return score(gold, predicted, task.classes).macro_f1


def study(out, profile):
    toy = profile == "toy"
    task = load_task(demo_corpus() if toy else "olid-b").without_test()
    members = ["linear"] + [member("roberta", **(SHALLOW if profile == "cpu" else {}))] * (not toy)
    base = make_recipe(members=members, seeds=3 if profile == "paper" else 1)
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
    columns = [["remedy", *methods]]
    for spec in base.members:
        folds = [vote_system(run, members=[spec.name]).fold_f1() for run in runs.values()]
        tuned = [replace(run, recipe=base) for run in runs.values()]
        p_values = holm([corrected_t(own, folds[0], base.folds) for own in folds[1:]])
        columns.append([spec.name, *(f"{own.mean():.3f} ± {own.std(ddof=1):.3f}" for own in folds)])
        columns.append(["p vs none", "", *map(p_text, p_values)])
        with_threshold = (vote_system(run, members=[spec.name]).fold_f1().mean() for run in tuned)
        columns.append(["then tuned", *(f"{mean:.3f}" for mean in with_threshold)])
    claimed = oversampled_before_the_split(task, member("linear"))
    page = markdown_table(list(zip(*columns, strict=True)))
    page += f"\nOversampling before the split would claim {claimed:.3f} for linear.\n"
    out.mkdir(parents=True, exist_ok=True)
    (out / "remedies.md").write_text(page, encoding="utf-8")
    print(page)


if __name__ == "__main__":
    run_study(study, __doc__)
