"""Hash Jigsaw's training comments, which toxic-bert has learnt, into models/toxic-bert.seen.npy.

python experiments/seen_by_toxic_bert.py jigsaw_toxic.csv.gz

The file needs the columns `text` and `split`. The shipped hashes are of 40,040 comments, a quarter of all.
"""

import sys
from pathlib import Path

import numpy as np

from brickbat import ReadOptions
from brickbat.corpora.loading import load_texts
from brickbat.corpora.overlap import row_hashes

if __name__ == "__main__":
    corpus = load_texts(sys.argv[1], ReadOptions(where={"split": "train"}))
    np.save(Path(__file__).parents[1] / "models" / "toxic-bert.seen.npy", hashes := row_hashes(corpus))
    print(f"{len(hashes):,} hashes of {len(corpus):,} comments")
