"""Train on each corpus and test on every one: how well does a model of abuse travel?

Every corpus is cut to two classes, abusive and harmless, as its authors meant them. A model is scored only
on the test rows that it has not seen. The cpu profile trains linear and fastText, and the paper profile the
default line-up.
"""

from brickbat import studies

#: Each corpus's abusive labels. Those of the last three are narrower than offence.
ABUSIVE = {
    "olid-a": {"OFF"},
    "hasoc2019-en": {"HOF"},
    "hasoc2020-en": {"HOF"},
    "davidson": {"0", "1"},
    "gibert2018": {"hate"},
    "edos-a": {"sexist"},
    "cmsb": {"TRUE"},
}
PROFILES = {"toy": {"members": "words"}, "cpu": {"members": "linear,fasttext"}, "paper": {}}


def study(out, profile):
    tasks = studies.present_tasks(ABUSIVE, rows=200 if profile == "toy" else None)
    with studies.results_folder(out, "Across corpora", profile) as results:
        matrix, cells = [], []
        for source, task in tasks.items():
            (run,) = studies.cross_validate_all(
                task, {source: studies.make_recipe(**PROFILES[profile])}
            ).values()
            model, row = studies.build_model(run, studies.vote_system(run)), {"trained on": source}
            for target, other in tasks.items():
                test = studies.unseen(model, other.test)
                gold = [label in ABUSIVE[target] for label in test.labels]
                flagged = [label in ABUSIVE[source] for label in studies.predict(model, test)]
                scores, left_out = studies.scored(gold, flagged, test), len(other.test) - len(test)
                row[target] = scores["macro-F1"]
                sizes = {"rows": str(len(test)), "left out as seen": str(left_out)}
                cells.append({"trained on": source, "tested on": target, **sizes, **scores})
            matrix.append(row)
        results.table("matrix", matrix, "Macro-F1 of abusive against harmless, on each column's test set.")
        results.table("cells", cells, "Each cell with its interval, and the rows that its model had seen.")


if __name__ == "__main__":
    studies.run_study(study, __doc__)
