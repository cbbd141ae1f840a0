"""Each command and the Python API on few and many texts, short and long. Run prediction.py first."""

import sys
import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from measuring import best_seconds, processor, run_command

import brickbat
from brickbat.corpora.loading import load_corpus
from brickbat.tables.writing import write_table

#: No setting was chosen on these.
CORPORA = {"tweets": "davidson", "comments": "jigsaw-toxic-sample"}
SIZES = (1, 1000, 100_000)
#: A size that would take longer than this many seconds is left out.
PATIENCE = 120

if __name__ == "__main__":
    run = Path(sys.argv[1])
    print(processor())
    print(f"--help: {min(run_command('--help')[0] for _ in range(5)):.2f} s")
    print(f"check olid-a: {min(run_command('check', 'olid-a')[0] for _ in range(3)):.2f} s")
    with tempfile.TemporaryDirectory() as scratch:
        data, out = Path(scratch, "posts.csv"), Path(scratch, "out.csv")
        for kind, name in CORPORA.items():
            corpus = load_corpus(name)
            for folder in (run, *(run.with_name(f"{run.name}-{student}") for student in ("minilm", "words"))):
                model = brickbat.load(folder)
                model.predict_proba(["warm"])
                for size in SIZES:
                    texts = list(islice(cycle(corpus.texts), size))
                    write_table(data, ["id", "text"], enumerate(texts))
                    command, gigabytes = run_command("predict", folder, data, "--out", out)
                    api = best_seconds(partial(model.predict_proba, texts), 5 if size == 1 else 1)
                    print(
                        f"{folder.name:16} {size:7,} {kind:9} command {command:6.2f} s "
                        f"{gigabytes:5.2f} GB  API {api:8.4f} s",
                        flush=True,
                    )
                    if size > 1 and api * 100 > PATIENCE:
                        break
