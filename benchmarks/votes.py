"""Shares of votes against the majority alone, out of fold: `votes.py FOLDER_OF_OPEN_CORPORA`.

HateXplain is reshaped to a row for each vote. ConvAbuse has a column of shares, and is small enough for a
transformer too.
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from brickbat.corpora.loading import load_corpus
from brickbat.stats.significance import corrected_t
from brickbat.tables.options import AUTOMATIC, ReadOptions
from brickbat.tables.reading import read_file
from brickbat.tables.writing import write_table
from brickbat.training.cross_validation import all_systems
from brickbat.training.fitting import cross_validate
from brickbat.training.recipe import make_recipe
from brickbat.training.task import Task


def compare(name, corpus, members):
    tasks = [Task.of(it) for it in (replace(corpus, shares=()), corpus)]
    runs = [all_systems(cross_validate(it, make_recipe(members=members))) for it in tasks]
    for pair in zip(*runs, strict=True):
        right = (
            it.outcomes[0].out_of_fold.probabilities[np.arange(len(corpus)), tasks[0].gold] for it in pair
        )
        p = corrected_t(*(it.fold_f1() for it in pair))
        figures = [*(it.score for it in pair), p, *(-np.log(it).mean() for it in right)]
        print(name, pair[0].name, *(f"{it:.4f}" for it in figures), flush=True)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    print("corpus, system, macro-F1 from the majority and from shares, p, log loss from each")
    shares = ReadOptions(label="abusive_fraction", threshold=0.5, split="none")
    compare(
        "convabuse", load_corpus(folder / "convabuse.csv.gz", shares), "linear,fasttext,cnn-bilstm,toxic-bert"
    )
    posts = enumerate(read_file(folder / "hatexplain.csv.gz", AUTOMATIC).rows)
    with TemporaryDirectory() as scratch:
        votes = ([id_, row[0], voter, row[2 + voter]] for id_, row in posts for voter in range(3))
        write_table(file := Path(scratch, "votes.csv"), ["id", "text", "voter", "label"], votes)
        compare("hatexplain", load_corpus(file, ReadOptions(annotator="voter")), "linear,fasttext,cnn-bilstm")
