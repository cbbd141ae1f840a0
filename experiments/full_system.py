"""The full system, beside each of its members and beside itself with one part taken away.

CNN-BiLSTM, fastText and RoBERTa learn HASOC 2019 by five folds, merged with OLID and HASOC 2020, with the
minority class back-translated, and are joined by weighted soft voting.

  paper  All of RoBERTa, with the learning rate and early stopping of Kovács et al.; five seeds. For a GPU.
  cpu    One seed, no early stopping, and RoBERTa's lower eight layers, of which one is trained.
  toy    Every step on the bundled posts, with two folds and two layers of RoBERTa.
"""

from dataclasses import replace

from brickbat.markup import plain_table
from brickbat.outputs import RUN, writing_folder
from brickbat.runs import demo_corpus, write_run
from brickbat.stats.tables import systems_grid
from brickbat.studies import make_recipe, present_corpora, run_study
from brickbat.training.cross_validation import all_systems, vote_system
from brickbat.training.fitting import cross_validate
from brickbat.training.task import load_task

PAPER = {
    "roberta.layers": 12,
    "roberta.trained_layers": "all",
    "roberta.pooling": "first",
    "roberta.dropout": 0.1,
    "roberta.batch_size": 8,
    "roberta.learning_rate": 1e-5,
    "roberta.head_learning_rate": 1e-5,
    "roberta.epochs": 20,
    "roberta.patience": 2,
    "roberta.average": "probabilities",
    "cnn-bilstm.epochs": 20,
    "cnn-bilstm.patience": 2,
}
PROFILES = {
    "paper": {"seeds": 5, "settings": PAPER},
    "cpu": {"settings": {"roberta.layers": 8, "roberta.trained_layers": 1, "roberta.learning_rate": 3e-4}},
    "toy": {
        "folds": 2,
        "settings": {"roberta.layers": 2, "roberta.trained_layers": 1, "cnn-bilstm.max_epochs": 3},
    },
}


def study(out, profile):
    if profile == "toy":
        posts = demo_corpus()
        task, extra = (
            load_task(posts.take(range(200)), posts.take(range(200, 300))),
            [posts.take(range(300, 400))],
        )
    else:
        task, extra = load_task("hasoc2019-en"), present_corpora(["olid-a", "hasoc2020-en"])
    recipe = make_recipe(lineup="full-system", extra=extra, sentences=False, **PROFILES[profile])
    without = {"no back-translation": replace(recipe, balance=make_recipe().balance)}
    if extra:
        without["no merge"] = replace(recipe, extra=())
    with writing_folder(out, RUN) as draft:
        full = cross_validate(task, recipe)
        *members, ensemble = all_systems(full)
        ablations = [vote_system(cross_validate(task, other), name) for name, other in without.items()]
        ablations.append(vote_system(full, "equal weights", voting="equal"))
        comparison = task.compare([*members, *ablations, ensemble])
        write_run(draft, full, comparison, texts=False)
    print(plain_table(systems_grid(comparison)))


if __name__ == "__main__":
    run_study(study, __doc__)
