"""Zhang et al.: ten remedies for class imbalance, beside a baseline, on eight corpora.

BERT learns 60% of each corpus, 20% chooses each remedy's parameters, and 20% tests, with three seeds.
A corpus that has a test set keeps it. Near-duplicates stay on one side of every split.

  paper  All of BERT for ten epochs, HateBERT to fill masks, and every remedy's grid. For a GPU.
  cpu    BERT's lower eight layers, of which one is trained, for one epoch (up to three on a small corpus).
         RoBERTa fills the masks. One seed searches shorter grids, and none for combi and the augmenters.
  toy    150 rows of two corpora, one layer of MiniLM, and two seeds.
"""

from dataclasses import replace
from itertools import product

import numpy as np

from brickbat import member
from brickbat.corpora.folds import assign_folds
from brickbat.corpora.loading import load_data
from brickbat.stats.estimates import resample
from brickbat.stats.significance import bootstrap_pairs, holm
from brickbat.studies import (
    against,
    columns_by_seeds,
    gain,
    hold_out,
    make_recipe,
    p_value,
    present_corpora,
    present_tasks,
    results_folder,
    run_study,
    spread,
)
from brickbat.training.task import Task

#: Table 2: the baseline, and the best remedy.
PUBLISHED = {
    "twitter-hate-speech": (0.8721, 0.8801),
    "civil-comments": (0.7599, 0.7677),
    "gibert2018": (0.7689, 0.7745),
    "us-election-2020": (0.7562, 0.7706),
    "cmsb": (0.8436, 0.8491),
    "founta2018": (0.6270, 0.6438),
    "davidson": (0.7470, 0.7657),
    "ami2018-categories": (0.5465, 0.5644),
}
#: Table 6: the corpora whose rows may fill another's minority classes.
ALIKE = [
    ["twitter-hate-speech", "gibert2018", "founta2018", "davidson"],
    ["cmsb", "ami2018-categories"],
    ["civil-comments", "founta2018", "davidson"],
]
WHOLE = {"trained_layers": "all", "pooling": "first", "dropout": 0.1, "batch_size": 8, "epochs": 10}
PROFILES = {
    "paper": {
        "bert": member("bert", **WHOLE, learning_rate=5e-5, head_learning_rate=5e-5),
        "ratios": [1, 2, 3, 5, 7.5, 10, 15],
        "gammas": [0.1, 0.2, 0.5, 1, 2, 5],
        "sizes": [0.5, 1, 1.5],
        "augmenting": [f":ratio={r}:share={s}:top-k={k}" for r, s, k in product([2, 5], [0.1, 0.3], [3, 10])],
        "filler": ":model=GroNLP/hateBERT",
        "searching_seeds": 3,
    },
    "cpu": {
        "bert": member("bert", layers=8, trained_layers=1, learning_rate=3e-4),
        "ratios": [1, 2, 3, 5],
        "gammas": [0.2, 0.5, 2, 5],
    },
    "toy": {
        "bert": member("minilm", layers=1, trained_layers=1, max_epochs=2),
        "ratios": [1, 2],
        "gammas": [0.2, 2],
        "corpora": ["gibert2018", "davidson"],
        "rows": 150,
        "seeds": 2,
    },
}
DEFAULTS = {"sizes": [1], "augmenting": [""], "filler": "", "searching_seeds": 1, "seeds": 3, "rows": None}


def grids(task, profile, has_external):
    """Each method's values for --balance, by the parameter that a plot shows."""
    counts = np.bincount(task.gold)
    ratios = [it for it in profile["ratios"] if it < counts.max() / counts.min()] or [1]
    # The inverse of the classes' sizes, and its root, since the paper finds that the first can overshoot.
    alphas = ["/".join(f"{it:.4f}" for it in (counts.min() / counts) ** power) for power in (1, 0.5)]
    return {
        "oversample": {it: f"oversample:ratio={it},none" for it in ratios},
        "undersample": {it: f"undersample:ratio={it},none" for it in ratios},
        "combi": {it: f"combi:size={it},none" for it in profile["sizes"]},
        "mask-fill": {it: f"mask-fill{it}{profile['filler']},none" for it in profile["augmenting"]},
        "threshold": {"": "threshold"},
        "weighted": {it: f"weighted:alpha={it},none" for it in alphas},
        "focal": {it: f"focal:gamma={it},none" for it in profile["gammas"]},
        "weighted-focal": {it: f"weighted-focal:alpha={it},none" for it in alphas},
        **({"external": {"": "external,none"}} if has_external else {}),
        "lexicon": {it: f"lexicon{it},none" for it in profile["augmenting"]},
    }


def recipe(profile, balance, seeds, external=()):
    extra = external if balance.startswith("external") else ()
    bert = member(profile["bert"], cleaning="none")
    return make_recipe(members=[bert], balance=balance, folds=4, seeds=seeds, extra=extra, sentences=False)


def try_remedies(name, task, profile):
    """Each method's test predictions, its chosen value, and its validation gain at every value."""
    alike = dict.fromkeys(it for group in ALIKE if name in group for it in group if it != name)
    external = present_corpora(alike, profile["rows"]) if name != "ami2018-categories" else []
    methods = {"baseline": {"": "none"}, **grids(task, profile, external)}
    values = [it for grid in methods.values() for it in grid.values()]
    tried = hold_out(task, {it: recipe(profile, it, profile["searching_seeds"], external) for it in values})
    gains = {it: tried[it].validation.mean() - tried["none"].validation.mean() for it in values}
    chosen = {method: max(grid.values(), key=gains.get) for method, grid in methods.items()}
    # brickbat's default needs no grid: it tunes the baseline's threshold on the validation rows.
    chosen["tuned-threshold"] = "tuned-threshold"
    final = hold_out(
        task, {it: recipe(profile, own, profile["seeds"], external) for it, own in chosen.items()}
    )
    return final, chosen, {it: {x: gains[own] for x, own in grid.items()} for it, grid in methods.items()}


def duplicates_row(name, task, profile):
    """The paper's random split, scored whole, and without the test rows that repeat a training row."""
    corpus = present_corpora([name], profile["rows"])[0]
    whole = Task.of(corpus)
    if load_data(name).test is None:
        tested = assign_folds(whole.gold, np.arange(len(corpus)), 5, seed=0) == 0
        corpus, test = corpus.take(np.flatnonzero(~tested)), corpus.take(np.flatnonzero(tested))
        gold, repeats = whole.gold[tested], np.isin(whole.family[tested], whole.family[~tested])
    else:
        test, gold = task.test, task.test_gold
        repeats = np.isin(test.keys, whole.corpus.keys)
    # Task.of would drop the training rows that match the test set, and its folds would keep copies together.
    leaky = replace(Task.of(corpus), family=np.arange(len(corpus)), test=test)
    result = hold_out(leaky, {name: recipe(profile, "none", profile["seeds"])})[name]
    with_them = result.macro_f1(gold)
    without = replace(result, predictions=result.predictions[:, ~repeats]).macro_f1(gold[~repeats])
    return {
        "corpus": name,
        "test rows repeated": f"{repeats.mean():.1%}",
        "with them": spread(with_them),
        "without them": spread(without),
        "moves": gain(without.mean() - with_them.mean()),
        "published": spread(PUBLISHED[name][0]),
    }


def significance_rows(name, task, final, chosen, scores):
    predictions = {it: own.predictions for it, own in final.items()}
    resampled = resample(task.test_gold, predictions, task.classes, task.test_family)
    pairs = [it for it in bootstrap_pairs(resampled) if it.a == "baseline"]
    by_seeds = against("baseline", scores)
    for pair, by_rows in zip(pairs, holm([it.p for it in pairs]), strict=True):
        yield {
            "corpus": name,
            "--balance": chosen[pair.b],
            "gain": gain(-pair.difference),
            "Welch p": p_value(by_seeds[pair.b]),
            "bootstrap p": p_value(by_rows),
        }


def main_rows(scores):
    """Table 2. `scores` is by corpus, then by method."""
    cells = {name: columns_by_seeds(own) for name, own in scores.items()}
    for method in max(scores.values(), key=len):
        own = {name: it[method].mean() for name, it in scores.items() if method in it}
        better = sum(mean > scores[name]["baseline"].mean() for name, mean in own.items())
        yield {
            "method": method,
            **{name: cells[name][method]["macro-F1"] for name in own},
            "Avg": spread(np.mean(list(own.values()))) if len(own) == len(scores) else "",
            "#+": "" if method == "baseline" else f"{better} of {len(own)}",
        }
    for place, title in enumerate(["published baseline", "published best"]):
        own = {name: PUBLISHED[name][place] for name in scores}
        yield {
            "method": title,
            **{it: spread(own[it]) for it in own},
            "Avg": spread(np.mean([*own.values()])),
        }


def draw(axes, curves, method, parameter):
    for name, own in curves.items():
        axes.plot(list(own[method]), list(own[method].values()), "o-", label=name)
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.set(title=method, xlabel=parameter, ylabel="validation macro-F1 over the baseline")


def study(out, name_of_profile):
    profile = {"corpora": PUBLISHED} | DEFAULTS | PROFILES[name_of_profile]
    with results_folder(out, "Remedies for class imbalance (Zhang et al.)", name_of_profile) as results:
        scores, curves, tests, duplicates = {}, {}, [], []
        for name, task in present_tasks(profile["corpora"], profile["rows"]).items():
            final, chosen, curves[name] = try_remedies(name, task, profile)
            scores[name] = {method: it.macro_f1(task.test_gold) for method, it in final.items()}
            tests += significance_rows(name, task, final, chosen, scores[name])
            duplicates.append(duplicates_row(name, task, profile))
            best = max(final, key=lambda method: final[method].validation.mean())
            results.labels(name, task.test, [task.labels[it] for it in final[best].predictions[0]])
        results.table(
            "remedies",
            list(main_rows(scores)),
            "Test macro-F1, as mean ± sd over the seeds. Bold marks the best of a column and all that are "
            "not worse by Welch's test, at 0.05 after Holm's correction. #+ counts the corpora where a "
            "method is above the baseline. tuned-threshold is brickbat's default, and is not in the paper.",
        )
        results.table(
            "duplicates",
            duplicates,
            "The baseline on a random split, or on the corpus's own, with and without the test rows that "
            "have a near-duplicate or a row of their group outside the test set.",
        )
        with results.plot(
            "ratio", "Resampling, by the target ratio of largest to smallest class.", 2
        ) as axes:
            for panel, method in zip(axes, ["oversample", "undersample"], strict=True):
                draw(panel, curves, method, "target ratio")
        with results.plot("gamma", "The focal loss, by its γ.") as (axes,):
            draw(axes, curves, "focal", "γ")
        results.table(
            "significance",
            tests,
            "Each method, with the values that the validation rows chose, against the baseline: Welch's test "
            "over the seeds, and a paired bootstrap over the test rows. Holm's correction is by corpus.",
        )


if __name__ == "__main__":
    run_study(study, __doc__)
