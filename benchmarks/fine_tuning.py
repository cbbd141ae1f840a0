"""Fine-tuning all of RoBERTa on uncleaned OLID tweets, beside `transformers.Trainer`."""

import os
import time

import torch
from peers import trainer_rows_per_second

from brickbat import member
from brickbat.corpora.targets import Examples
from brickbat.members.member import Lesson
from brickbat.training.task import load_task

ROWS, PEER_ROWS = (12_800, 12_800) if torch.cuda.is_available() else (768, 192)

if __name__ == "__main__":
    task = load_task("olid-a")
    texts, labels = task.corpus.texts, task.gold
    # The peers go first, because brickbat changes how the process allocates memory.
    plain = trainer_rows_per_second(texts[:PEER_ROWS], labels[:PEER_ROWS], 32, bf16=torch.cuda.is_available())
    best = trainer_rows_per_second(
        texts[:ROWS], labels[:ROWS], 32, bf16=True, train_sampling_strategy="group_by_length"
    )
    model = member(
        "roberta", layers=12, trained_layers="all", pooling="first", dropout=0.1, max_epochs=1
    ).build()
    started = time.perf_counter()
    model.fit(Lesson(Examples.labelled(texts[:ROWS], labels[:ROWS], 2)))
    ours = ROWS / (time.perf_counter() - started)
    print(f"brickbat, start-up included, on {os.cpu_count()} cores: {ours:.1f} rows/s")
    print(f"Trainer, batch 32, dynamic padding: {plain:.1f} rows/s. Ratio {ours / plain:.1f}x")
    print(f"Trainer, bf16, grouped by length: {best:.1f} rows/s. Ratio {ours / best:.1f}x")
