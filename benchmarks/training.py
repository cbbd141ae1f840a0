"""The default `train olid-a` from a cold cache, beside RoBERTa alone by the papers' recipe."""

import argparse
import os
import tempfile

from measuring import run_command

from brickbat.training.task import load_task

PEER_ROWS, FOLDS, EPOCHS = 96, 5, 2

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", required=True)
    parser.add_argument("--cache", help="an empty folder, to keep the cache afterwards")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        env = {**os.environ, "BRICKBAT_CACHE": arguments.cache or scratch}
        seconds, gigabytes = run_command("train", "olid-a", "--out", arguments.out, env=env, show=True)

    from peers import trainer_rows_per_second

    # Every row is padded to 128 tokens, so a few steps give the pace of all.
    task = load_task("olid-a")
    pace = trainer_rows_per_second(
        task.corpus.texts[:PEER_ROWS], task.gold[:PEER_ROWS], batch_size=8, pad_to=128
    )
    peer_seconds = len(task.corpus) * (FOLDS - 1) * EPOCHS / pace
    print(f"\nbrickbat: {seconds / 60:.1f} min, {gigabytes:.1f} GB")
    print(f"peer: {pace:.2f} rows/s, so {peer_seconds / 3600:.1f} h. Ratio {peer_seconds / seconds:.0f}x")
