"""How time and memory grow with the rows: `predict` on up to a million, and `train` on ten times OLID."""

import os
import tempfile
from pathlib import Path

from measuring import run_command

from brickbat.corpora.loading import load_corpus
from brickbat.tables.writing import write_table

MEMBERS = "linear,fasttext"


def write_copies(path, corpus, rows):
    """The number keeps the copies from being near-duplicates."""
    size = len(corpus)
    copies = ([f"{corpus.texts[row % size]} {row // size}", corpus.labels[row % size]] for row in range(rows))
    write_table(path, ["text", "label"], copies)


if __name__ == "__main__":
    olid = load_corpus("olid-a")
    with tempfile.TemporaryDirectory() as scratch:
        data, run, model, out = (Path(scratch, name) for name in ("posts.csv", "run", "model", "out.csv"))
        env = {**os.environ, "BRICKBAT_CACHE": scratch}
        for rows in (len(olid), 10 * len(olid)):
            write_copies(data, olid, rows)
            seconds, gigabytes = run_command("train", data, "--members", MEMBERS, "--out", run, env=env)
            print(
                f"train --members {MEMBERS}, {rows:,} rows: {seconds:.1f} s, {gigabytes:.2f} GB", flush=True
            )
        run_command("export", run, "--student", "words", "--out", model)
        for rows in (100_000, 1_000_000):
            write_copies(data, olid, rows)
            seconds, gigabytes = run_command("predict", model, data, "--out", out)
            print(f"predict with words, {rows:,} rows: {seconds:.1f} s, {gigabytes:.3f} GB", flush=True)
