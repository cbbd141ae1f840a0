"""Ibrahim et al.: five networks on OLID's three levels, with back-translation, soft voting and a cascade.

The paper validates on one fifth of the rows. Here each fold takes its turn, which allows a t-test.
Without pretrained fastText vectors, the networks start from vectors of their own training rows.

  paper  All of BERT for four epochs, networks that stop early, a search of their settings, and three seeds.
         For a GPU. Opus-MT stands in for Google Translate, so that no text leaves the machine.
  cpu    BERT's lower nine layers, of which two are trained, for one epoch; four folds; one seed; no search.
         Apertium translates, through Spanish, Catalan and Galician. 2,000 of SOLID's rows are scored.
  toy    100 rows of each level, two folds, one layer of MiniLM, and one small network under every name.
"""

from dataclasses import replace

import numpy as np

from brickbat import member
from brickbat.balance.plan import Balance
from brickbat.inference.cascade import Cascade
from brickbat.stats.significance import corrected_t
from brickbat.studies import (
    BOLD_RULE,
    against,
    build_model,
    columns_by_folds,
    cross_validate_all,
    gain,
    make_recipe,
    p_value,
    predict,
    present_tasks,
    present_tests,
    results_folder,
    run_study,
    scored,
    spread,
    tested,
    tune_members,
    unseen,
    vote_system,
)

NETWORKS = ["cnn", "cnn-2", "bilstm", "bigru"]
#: Table 3: each level's voters, and the test scores of the networks, BERT, the plain and the weighted vote.
LEVELS = {
    "olid-a": (["cnn-2", "bilstm", "bert"], [0.804, 0.805, 0.816, 0.814, 0.829, 0.831, 0.834]),
    "olid-b": (["bilstm", "bert"], [0.723, 0.734, 0.730, 0.716, 0.784, 0.778, 0.799]),
    "olid-c": (["cnn-2", "bilstm", "bert"], [0.626, 0.671, 0.661, 0.618, 0.670, 0.679, 0.696]),
}
#: Table 2, with Google Translate.
BY_PIVOT = {"none": 0.5747, "de": 0.6003, "es": 0.5894, "it": 0.5886, "fr": 0.5833, "all": 0.6259}
#: Table 4: SOLID's reliable rows, and OffensEval 2020's test set.
LATER = {"a": (0.9994, 0.9139), "b": (0.9289, 0.6300), "c": (0.8372, 0.5760)}
WHOLE = {"trained_layers": "all", "pooling": "first", "dropout": 0.1, "epochs": 4}
APERTIUM = {"translator": "apertium", "pivots": ["es", "ca", "gl"], "tune": 0, "seeds": 1}
PROFILES = {
    "paper": {
        "bert": member("bert", **WHOLE, learning_rate=2e-5, head_learning_rate=2e-5),
        "network": {"epochs": 20, "patience": 2},
        "translator": "opus-mt",
        "pivots": ["de", "es", "it", "fr"],
        "tune": 10,
        "seeds": 3,
        "folds": 5,
    },
    "cpu": {
        **APERTIUM,
        "bert": member("bert", layers=9, trained_layers=2, learning_rate=1.5e-4, min_steps=100),
        "network": {},
        "folds": 4,
        "solid_rows": 2000,
    },
    "toy": {
        **APERTIUM,
        "bert": replace(member("minilm", layers=1, trained_layers=1, max_epochs=2), name="bert"),
        "network": {
            "kernels": [3],
            "filters": 16,
            "recurrent": "lstm",
            "recurrent_layers": 0,
            "min_steps": 0,
        },
        "pivots": ["es", "gl"],
        "folds": 2,
        "rows": 100,
        "solid_rows": 100,
    },
}


def recipe(profile, members, pivots):
    """The paper leaves the threshold alone, and weights each voter by its score."""
    translating = {"balance": "back-translate,none", "translator": profile["translator"], "pivots": pivots}
    return make_recipe(
        members=[member(it, cleaning="ibrahim") for it in members],
        voting="score",
        sentences=False,
        folds=profile["folds"],
        seeds=profile["seeds"],
        **(translating if pivots else {"balance": "none"}),
    )


def with_tuned_threshold(run, **options):
    tuning = replace(run.recipe, balance=Balance.parse("tuned-threshold"))
    return vote_system(replace(run, recipe=tuning), **options)


def languages(results, task, profile):
    """Table 2."""
    choices = {"none": [], **{it: [it] for it in profile["pivots"]}, "all": profile["pivots"]}
    recipes = {name: recipe(profile, [profile["bert"]], pivots) for name, pivots in choices.items()}
    runs = cross_validate_all(task.without_test(), recipes)
    systems = {name: vote_system(run) for name, run in runs.items()}
    folds, cells = {name: it.fold_f1() for name, it in systems.items()}, columns_by_folds(systems)
    p = against("none", folds, corrected_t)
    tuned = {name: with_tuned_threshold(run).fold_f1() for name, run in runs.items()}
    rows = [
        {
            "pivots": name,
            "untargeted": f"{run.rounds[0].priors[:, task.labels.index('UNT')].mean():.0%}",
            "out of fold": cells[name]["out of fold"],
            "gain": gain(folds[name].mean() - folds["none"].mean()),
            "p vs none": p_value(p[name]) if name in p else "",
            "threshold tuned": spread(tuned[name]),
            "published": spread(BY_PIVOT[name]) if name in BY_PIVOT else "",
        }
        for name, run in runs.items()
    ]
    caption = "BERT's macro-F1 on level B by pivot language, as mean ± sd over the folds."
    results.table("languages", rows, f"{caption} The published 'all' has six languages. {BOLD_RULE}")
    with results.plot("languages", f"{caption} The bars are one sd.") as (axes,):
        for label, scores, shift in (
            ("threshold left alone", folds, -0.08),
            ("threshold tuned", tuned, 0.08),
        ):
            means, deviations = zip(*((it.mean(), it.std(ddof=1)) for it in scores.values()), strict=True)
            axes.errorbar(np.arange(len(runs)) + shift, means, deviations, fmt="o", label=label)
        axes.set(xticks=range(len(runs)), xticklabels=list(runs), xlabel="pivots", ylabel="macro-F1")


def level(results, name, task, profile):
    """A column of table 3. Returns the weighted vote as a model."""
    voters, published = LEVELS[name]
    networks = [member(it, max_tokens=64, **profile["network"]) for it in NETWORKS]
    pivots = [] if name == "olid-a" else profile["pivots"]
    everyone = recipe(profile, networks, pivots)
    if profile["tune"]:
        everyone = tune_members(task, replace(everyone, tune=profile["tune"]))[0]
    members = [*everyone.members, profile["bert"]]
    lineups = {"everyone": members, "voters": [it for it in members if it.name in voters]}
    runs = cross_validate_all(task, {key: recipe(profile, own, pivots) for key, own in lineups.items()})
    systems = {it.name: vote_system(runs["everyone"], members=[it.name]) for it in members}
    systems["plain vote"] = vote_system(runs["voters"], voting="equal")
    systems["weighted vote"] = weighted = vote_system(runs["voters"])
    systems["brickbat's vote"] = with_tuned_threshold(runs["everyone"], voting="learnt")
    cells, figures = columns_by_folds(systems), dict(zip(systems, map(spread, published), strict=False))
    rows = [
        {"system": it, **cells[it], **tested(task, system), "published test": figures.get(it, "")}
        for it, system in systems.items()
    ]
    optimistic = " Stopping and searching on the folds make them optimistic." * bool(profile["tune"])
    caption = (
        f"Macro-F1. The paper's two votes join {', '.join(voters)}; brickbat's learns weights for all five "
        f"and tunes the threshold. {BOLD_RULE}{optimistic}"
    )
    results.table(name, rows, caption)
    results.predictions(name, task, weighted.outcomes[0].test)
    return build_model(runs["voters"], weighted)


def later_corpora(results, models, profile):
    """Table 4, and the predictions that the shared task asks for."""
    rows = []
    for letter, model in ((name[-1], model) for name, model in models.items()):
        solid = [f"solid-{letter}-reliable", *["solid-b-sample-reliable:train"] * (letter == "b")]
        reliable = present_tests(solid, profile.get("solid_rows", 200_000))[:1]
        test = present_tests([f"offenseval2020-{letter}"], profile.get("rows"))
        for corpus in (*reliable, *test):
            if is_test := corpus in test:
                results.labels(f"offenseval2020-{letter}", corpus, predict(model, corpus))
            corpus = unseen(model, corpus)
            cells = (
                scored(corpus.labels, predict(model, corpus), corpus)
                if corpus.labels
                else {"macro-F1": "no gold labels", "95% interval": ""}
            )
            published = spread(LATER[letter][is_test])
            rows.append({"corpus": corpus.name, "rows": f"{len(corpus):,}", **cells, "published": published})
    if rows:
        results.table("later-corpora", rows, "The weighted votes of OLID. SOLID's labels come from models.")


def cascade(results, tasks, models):
    joined = Cascade.of(tuple(models.values()), through=("OFF", "TIN"))
    joined.write(results.folder / "model")
    deepest = {
        id_: it for task in tasks.values() for id_, it in zip(task.test.ids, task.test.labels, strict=True)
    }
    test = tasks["olid-a"].test
    test = test.take(row for row, id_ in enumerate(test.ids) if deepest[id_] in joined.labels)
    results.labels("cascade", test, predicted := predict(joined, test))
    row = {"labels": ", ".join(joined.labels), **scored([deepest[id_] for id_ in test.ids], predicted, test)}
    results.table(
        "cascade", [row], "Levels A, B and C in a row on OLID's test set, each with the last one's errors."
    )


def study(out, name_of_profile):
    profile = PROFILES[name_of_profile]
    with results_folder(
        out, "Back-translation and transfer learning (Ibrahim et al.)", name_of_profile
    ) as results:
        tasks = present_tasks(LEVELS, profile.get("rows"))
        if "olid-b" in tasks:
            languages(results, tasks["olid-b"], profile)
        models = {name: level(results, name, task, profile) for name, task in tasks.items()}
        if len(models) == len(LEVELS):
            cascade(results, tasks, models)
        later_corpora(results, models, profile)


if __name__ == "__main__":
    run_study(study, __doc__)
