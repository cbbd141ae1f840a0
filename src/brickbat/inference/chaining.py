"""Joining models into a cascade, and choosing its thresholds on the rows that their runs held out."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from brickbat.corpora.labels import named_label
from brickbat.errors import InputError
from brickbat.inference.cascade import Cascade
from brickbat.inference.flagging import Flagging, HeldOutRows
from brickbat.inference.model import Ensemble, model_folder
from brickbat.inference.prediction import predict_texts
from brickbat.inference.stored_rows import StoredRows, read_rows
from brickbat.notes import Note, tell
from brickbat.outputs import MODEL, writing_folder
from brickbat.stats.systems import Predictions
from brickbat.text.keys import duplicate_keys

#: Rows without a last label are all harmful, so leaving out many would make a queue look small.
_MOST_UNLABELLED = 0.05


def cascade(*steps: str | Path, out: str | Path) -> tuple[str, ...]:
    """Save a cascade of MODEL, LABEL, MODEL and so on, and return the labels that it predicts."""
    if len(steps) < 3 or len(steps) % 2 == 0:
        raise InputError("Give models with a label between each two, as in: run-a OFF run-b TIN run-c.")
    sources = [model_folder(Path(it).expanduser()) for it in steps[::2]]
    with writing_folder(out, MODEL, [source / MODEL for source in sources]) as draft:
        levels = tuple(map(Ensemble.load, sources))
        typed = zip(steps[::2], levels, steps[1::2], strict=False)
        joined = Cascade.of(
            levels,
            tuple(named_label(it.labels, str(label), f"label of {name}:") for name, it, label in typed),
        )
        if rows := _held_out(joined, sources):
            first, measured = joined.flagging, Flagging.measure(joined.labels, joined.flagging.harmful, rows)
            joined = replace(joined, flagging=replace(first, points={**measured.points, **first.points}))
        else:
            tell(
                Note(
                    "Only the first level has thresholds: the others need runs that labelled the same posts."
                )
            )
        joined.write(draft)
    return joined.labels


def _held_out(joined: Cascade, sources: Sequence[Path]) -> HeldOutRows | None:
    """The first level's training rows. A level gives its out-of-fold answer for those that it trained on."""
    stored: list[StoredRows] = []
    with suppress(InputError):
        stored = [read_rows(it.parent)[0] for it in sources if it.name == "model"]
    if len(stored) < len(sources):
        return None
    places = [{key: row for row, key in enumerate(duplicate_keys(it.texts))} for it in stored]
    numbers = [it.targets().numbers.tolist() for it in stored]

    def last_label(row: int | None, key: str, at: int = 0) -> int:
        if row is None:
            return -1
        label = joined.levels[at].labels[numbers[at][row]]
        if joined.through[at : at + 1] == (label,):
            return last_label(places[at + 1].get(key), key, at + 1)
        return joined.labels.index(label)

    def predict(at: int, texts: list[str]) -> Predictions:
        level, rows = (
            joined.levels[at],
            np.array([places[at].get(key, -1) for key in duplicate_keys(texts)], int),
        )
        leaning = stored[at].taught[rows]
        leaning[rows < 0] = predict_texts(level, list(compress(texts, rows < 0))).leaning
        return level.vote.predictions(leaning)

    gold = np.array([last_label(row, key) for row, key in enumerate(duplicate_keys(stored[0].texts))])
    onward = numbers[0].count(joined.levels[0].labels.index(joined.through[0]))
    if (gold < 0).sum() > _MOST_UNLABELLED * onward:
        return None
    rows = stored[0].take(gold >= 0)
    found = joined.follow(rows.texts, predict)
    return HeldOutRows(found.probabilities, gold[gold >= 0], rows.folds, rows.family, "out of fold")
