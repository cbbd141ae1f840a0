"""Whether friendly text hides abuse from an OLID A model, and whether length alone flags a text.

Run `sentences.py MODEL [LONG_TEXTS]`.
"""

import sys
from random import Random

import numpy as np

import brickbat
from brickbat.corpora.loading import load_test
from brickbat.runs import demo_corpus

LONG_CHARACTERS = 15_000


def labelled(corpus, label):
    return np.array(corpus.texts)[np.array(corpus.labels) == label]


def joined(posts):
    text = ""
    while len(text) < LONG_CHARACTERS:
        text += f"{random.choice(posts)}\n"
    return text


if __name__ == "__main__":
    model, test, random = brickbat.load(sys.argv[1]), load_test("olid-a"), Random(0)
    rude, mild, friendly = labelled(test, "OFF"), labelled(test, "NOT"), labelled(demo_corpus(), "NOT")
    caught = rude[model.predict(rude) == "OFF"]
    buried = [f"{random.choice(friendly)}\n{random.choice(friendly)}\n{it}" for it in caught]
    print(
        f"Of {len(caught)} posts caught alone, {np.mean(model.predict(buried) == 'OFF'):.0%} are when buried."
    )
    passing, count = mild[model.predict(mild) == "NOT"], int(sys.argv[2]) if sys.argv[2:] else 20
    flagged = model.predict([joined(passing) for _ in range(count)]) == "OFF"
    print(f"Of {count} long texts made of posts that pass alone, {flagged.sum()} are flagged.")
