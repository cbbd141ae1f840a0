"""Six labels in one run against a run for each: `labels.py JIGSAW_FILE FOLDER`.

It takes 3,000 comments of up to 160 characters, and the default line-up on three folds. The first two runs
start from an empty cache, and their seconds can be compared.
"""

import os
import sys
from pathlib import Path
from random import Random

from measuring import run_command

from brickbat.tables.options import AUTOMATIC
from brickbat.tables.reading import read_file
from brickbat.tables.writing import write_table

LABELS = ["toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate"]


def train(folder, label, cache):
    """The seconds, and each label's F1, ROC-AUC and average precision out of fold."""
    out, env = folder / label, {**os.environ, "BRICKBAT_CACHE": str(folder / cache)}
    seconds, _ = run_command(
        "train", folder / "jigsaw.csv", "--label", label, "--folds", 3, "--out", out, env=env
    )
    rows = [row for row in read_file(out / "labels.csv", AUTOMATIC).rows if row[1] != "0"]
    return seconds, [[round(float(it), 3) for it in row[-3:]] for row in rows]


if __name__ == "__main__":
    table, folder = read_file(sys.argv[1], AUTOMATIC), Path(sys.argv[2])
    rows = [row[:7] for row in table.rows if row[table.columns.index("threat")] and len(row[0]) <= 160]
    write_table(folder / "jigsaw.csv", table.columns[:7], Random(0).sample(rows, 3000))
    print("together", *train(folder, ",".join(LABELS), "cache-6"), flush=True)
    for label in LABELS:
        print(label, *train(folder, label, "cache-1"), flush=True)
