"""How far two processors differ on a saved model: `int8.py MODEL CORPUS TEXTS`.

The other is a Nehalem, which has neither AVX nor fused multiplication, under Debian's qemu-user.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from brickbat.corpora.loading import load_corpus
from brickbat.tables.reading import read_file
from brickbat.tables.writing import write_table

if __name__ == "__main__":
    model, corpus, count = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        posts, out, tables = Path(scratch, "posts.csv"), Path(scratch, "out.csv"), []
        write_table(posts, ["text"], ([text] for text in load_corpus(corpus).texts[: int(count)]))
        for machine in ([], ["qemu-x86_64", "-cpu", "Nehalem"]):
            command = [*machine, sys.executable, "-m", "brickbat", "predict", model, posts, "--out", out]
            subprocess.run(command, check=True, capture_output=True)
            tables.append(np.array([row[1:] for row in read_file(out).rows]))
    ours, theirs = tables
    gaps = np.abs(ours[:, 1:].astype(float) - theirs[:, 1:].astype(float)).max(axis=1)
    print(
        f"mean {gaps.mean():.4f}, "
        f"at most {gaps.max():.4f}; {(ours[:, 0] != theirs[:, 0]).sum()} labels differ"
    )
