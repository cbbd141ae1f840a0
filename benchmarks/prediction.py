"""Prediction with an OLID A run and its two exports, beside Detoxify's model, MiniLM and alt-profanity-check.

Speeds are for the OffensEval 2020 tweets, and scores for OLID's test set. Our commands include their
start-up, and the peers' loops are warm.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import profanity_check
from measuring import best_seconds, processor, run_command
from peers import detoxify, stock_minilm
from sklearn.metrics import f1_score

import brickbat
from brickbat.corpora.loading import load_test

TIMED, PEER_TEXTS = "offenseval2020-a", 512


def report(name, speed, flagged, peer_speed=None):
    f1 = f1_score(np.array(test.labels) == "OFF", flagged, average="macro")
    ratio = f"  {speed / peer_speed:.1f}x" if peer_speed else ""
    print(f"{name:28} {speed:9,.1f} texts/s  macro-F1 {f1:.3f}{ratio}", flush=True)


if __name__ == "__main__":
    run = Path(sys.argv[1])
    exports = {student: run.with_name(f"{run.name}-{student}") for student in ("minilm", "words")}
    for student, folder in exports.items():
        if not folder.exists():
            seconds, _ = run_command("export", run, "--out", folder, "--student", student)
            print(f"export --student {student}: {seconds:.0f} s")
    texts, test = list(load_test(TIMED).texts), load_test("olid-a")

    print(processor())
    stock = stock_minilm()
    stock_speed = len(texts) / best_seconds(lambda: stock(texts), 2)
    print(f"{'stock int8 MiniLM':28} {stock_speed:9,.1f} texts/s")
    peer = detoxify()
    flagged = peer(test.texts)
    peer_speed = PEER_TEXTS / best_seconds(lambda: peer(texts[:PEER_TEXTS]), 1)
    report("Detoxify's model", peer_speed, flagged)
    with tempfile.TemporaryDirectory() as scratch:
        for name, model in (("predict, ensemble", run), ("predict, default export", exports["minilm"])):
            seconds, _ = run_command("predict", model, TIMED, "--out", Path(scratch, "out.csv"))
            report(name, len(texts) / seconds, brickbat.load(model).predict(test.texts) == "OFF", peer_speed)
            print(f"{'':28} {len(texts) / seconds / stock_speed:9.2f} times the stock MiniLM")

    many, fastest = texts * 25, brickbat.load(exports["words"])
    peer_speed = len(many) / best_seconds(lambda: profanity_check.predict_prob(many), 3)
    report("alt-profanity-check", peer_speed, profanity_check.predict(test.texts) == 1)
    speed = len(many) / best_seconds(lambda: fastest.predict_proba(many), 3)
    report("fastest export, Python API", speed, fastest.predict(test.texts) == "OFF", peer_speed)
