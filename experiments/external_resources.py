"""Kovács et al.: what other corpora, word vectors and RoBERTa add on HASOC 2019 and HASOC 2020.

Each target is learnt alone and with every combination of the other and OLID. A run is the mean of its folds'
models, scored on the target's test set. CNN-BiLSTM's settings are drawn at random on the target alone, and
fastText's are searched for each combination.

  paper  Five folds, early stopping, 30 trials, and five runs of all of RoBERTa. For a GPU. It uses
         vectors/wiki-news-300d-1M.vec under $BRICKBAT_DATA if that is there.
  cpu    Two folds, no early stopping, and four trials. CNN-BiLSTM trains for two epochs. The vectors are
         learnt from seven other corpora. RoBERTa runs once, with its lower eight layers and one trained.
  toy    100 rows of each corpus, two folds, two runs, one trial, and one layer of MiniLM.
"""

from itertools import combinations, cycle, islice

import numpy as np

from brickbat import member
from brickbat.stats.estimates import LEVEL, score
from brickbat.stats.systems import Predictions
from brickbat.storage import data_folder
from brickbat.studies import (
    against,
    columns_by_seeds,
    cross_validate_all,
    gain,
    make_recipe,
    p_value,
    present_corpora,
    present_tasks,
    results_folder,
    run_study,
    spread,
    tune_members,
    vote_system,
    word_vectors,
)

#: Each target, with its best published macro-F1.
TARGETS = {"hasoc2019-en": 0.795, "hasoc2020-en": 0.899}
#: Neither a target nor an extra. TweetEval's offensive set is left out, because it is OLID again.
FOR_VECTORS = [
    "davidson",
    "twitter-hate-speech",
    "gibert2018",
    "cmsb",
    "us-election-2020",
    "tweeteval-hate",
    "solid-b-sample",
]
WITH_VECTORS = "fasttext with vectors"
WHOLE = {"layers": 12, "trained_layers": "all", "pooling": "first", "dropout": 0.1, "batch_size": 8}
STOPPING = {"epochs": 20, "patience": 2}
PROFILES = {
    "paper": {
        "network": STOPPING,
        "roberta": member(
            "roberta",
            **WHOLE,
            **STOPPING,
            learning_rate=1e-5,
            head_learning_rate=1e-5,
            average="probabilities",
        ),
        "vectors": data_folder() / "vectors" / "wiki-news-300d-1M.vec",
        "folds": 5,
        "trials": 30,
        "runs": 5,
        "roberta_runs": 5,
    },
    "cpu": {
        "network": {"epochs": 2},
        "roberta": member("roberta", layers=8, trained_layers=1, learning_rate=3e-4),
        "folds": 2,
        "trials": 4,
        "runs": 5,
        "roberta_runs": 1,
    },
    "toy": {
        "network": {"epochs": 1, "min_steps": 0, "recurrent_layers": 0},
        "roberta": member("minilm", layers=1, trained_layers=1, max_epochs=2),
        "fasttext": {"min_rows": 0},
        "folds": 2,
        "trials": 1,
        "runs": 2,
        "roberta_runs": 1,
        "rows": 100,
    },
}


def train_all(task, extras, vectors, profile):
    """Each system's probabilities for each run, by system and by the names of the corpora added."""

    def recipe(spec, extra, runs=profile["runs"], trials=0):
        return make_recipe(
            members=[member(spec, cleaning=["kovacs", *["one-mention"] * ("one-mention" in spec.cleaning)])],
            extra=extra,
            balance="none",
            sentences=False,
            folds=profile["folds"],
            seeds=runs,
            tune=trials,
        )

    def tuned(spec, extra, at_random=False):
        chosen, _ = tune_members(task, recipe(spec, extra, 1, profile["trials"]), at_random=at_random)
        return chosen.members[0]

    network = tuned(member("cnn-bilstm", **profile["network"]), (), at_random=True)
    fasttext = member("fasttext", dimension=32, **profile.get("fasttext", {}))
    recipes = {}
    for extra in (it for size in range(len(extras) + 1) for it in combinations(extras, size)):
        added = tuple(corpus.name for corpus in extra)
        recipes["cnn-bilstm", added] = recipe(network, extra)
        recipes["fasttext", added] = recipe(tuned(fasttext, extra), extra)
        if vectors:
            recipes[WITH_VECTORS, added] = recipe(tuned(member(fasttext, vectors=str(vectors)), extra), extra)
        recipes["roberta", added] = recipe(profile["roberta"], extra, profile["roberta_runs"])
    found = {}
    for (system, added), run in cross_validate_all(task, recipes).items():
        found.setdefault(system, {})[added] = [it.test for it in vote_system(run).outcomes]
    # As in the paper, a RoBERTa that ran fewer times joins several runs of the others.
    voters = found["cnn-bilstm"], found.get(WITH_VECTORS, found["fasttext"]), found["roberta"]
    found["ensemble"] = {}
    for added in found["roberta"]:
        runs = islice(zip(*(cycle(it[added]) for it in voters), strict=True), profile["runs"])
        found["ensemble"][added] = list(map(mean_of, runs))
    return found


def mean_of(voters):
    return Predictions(
        np.mean([it.probabilities for it in voters], axis=0), np.mean([it.leaning for it in voters], axis=0)
    )


def f1(task, runs, average="macro_f1"):
    return np.array([getattr(score(task.test_gold, it.chosen, task.classes), average) for it in runs])


def named(added):
    return " + ".join(added) or "nothing"


def target_rows(task, found):
    for system, by_corpora in found.items():
        macro = {named(added): f1(task, runs) for added, runs in by_corpora.items()}
        weighted = {named(added): f1(task, runs, "weighted_f1") for added, runs in by_corpora.items()}
        second = columns_by_seeds(weighted, "weighted F1")
        for name, cells in columns_by_seeds(macro).items():
            yield {"system": system, "added": name, **cells, "weighted F1": second[name]["weighted F1"]}


def effects(name, task, found):
    """A row for each pair of trainings that differ by one corpus, or by the vectors."""
    pairs = [
        (system, corpus, rest, runs, by_corpora[rest])
        for system, by_corpora in found.items()
        for added, runs in by_corpora.items()
        for corpus in added
        for rest in [tuple(it for it in added if it != corpus)]
    ]
    for added, runs in found.get(WITH_VECTORS, {}).items():
        pairs.append(("fasttext", "vectors", added, runs, found["fasttext"][added]))
    for system, resource, rest, more, fewer in pairs:
        if len(more) > 1:
            scores = {"with": f1(task, more), "without": f1(task, fewer)}
            yield {
                "target": name,
                "system": system,
                "adding": resource,
                "to": named(rest),
                "gain": gain(scores["with"].mean() - scores["without"].mean()),
                "Welch p": p_value(against("without", scores)["with"]),
            }


def draw(axes, rows):
    def verdict(row):
        if row["Welch p"].value >= LEVEL:
            return "no significant change"
        return "helped" if row["gain"].value > 0 else "hurt"

    rows = [row for row in rows if row["system"] != "ensemble"]  # It would count its members again.
    resources = sorted({row["adding"] for row in rows})
    below = np.zeros(len(resources))
    colours = {"helped": "tab:blue", "no significant change": "lightgrey", "hurt": "tab:red"}
    for outcome, colour in colours.items():
        counts = [sum(row["adding"] == it and verdict(row) == outcome for row in rows) for it in resources]
        axes.barh(resources, counts, left=below, color=colour, label=outcome)
        below += counts
    axes.set(xlabel="comparisons", ylabel="added")
    axes.locator_params(axis="x", integer=True)


def find_vectors(results, tasks, profile):
    if (path := profile.get("vectors")) and path.is_file():
        return path
    sources = present_corpora(FOR_VECTORS, profile.get("rows"))
    if not sources:
        results.note("There is no corpus to learn word vectors from, so fastText runs without them.")
        return None
    results.note(f"The word vectors are learnt from {', '.join(it.name for it in sources)}.")
    return word_vectors(sources, tasks)


def study(out, name_of_profile):
    profile = PROFILES[name_of_profile]
    with results_folder(out, "External resources (Kovács et al.)", name_of_profile) as results:
        tasks = present_tasks(TARGETS, profile.get("rows"))
        corpora = [
            *(task.corpus for task in tasks.values()),
            *present_corpora(["olid-a"], profile.get("rows")),
        ]
        vectors = find_vectors(results, tasks.values(), profile)
        changes = []
        for name, task in tasks.items():
            extras = [it for it in corpora if it.name != name]
            found = train_all(task, extras, vectors, profile)
            record = {"system": "best published", "macro-F1": spread(TARGETS[name])}
            caption = (
                "Test scores, as mean ± sd over the runs. For each system, bold marks the best and all that "
                "are not worse by Welch's test, at 0.05 after Holm's correction. The ensemble is the mean of "
                f"cnn-bilstm, {WITH_VECTORS if vectors else 'fasttext'}, roberta."
            )
            results.table(name, [*target_rows(task, found), record], caption)
            results.predictions(name, task, found["ensemble"][tuple(it.name for it in extras)][0])
            changes += effects(name, task, found)
        if changes:
            method = "Each comparison is Welch's test over the runs at 0.05, uncorrected as in the paper."
            caption = f"How often adding a resource changed a member's macro-F1. {method}"
            with results.plot("helped", caption) as (axes,):
                draw(axes, changes)
            results.table("effects", changes, f"The test macro-F1 that one more resource brings. {method}")


if __name__ == "__main__":
    run_study(study, __doc__)
