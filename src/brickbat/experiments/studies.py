"""What the study scripts share: their options, and corpora that may be absent."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

from brickbat.data_sources.corpus import Corpus
from brickbat.data_sources.loading import load_corpus
from brickbat.errors import BrickbatError, InputError
from brickbat.experiments.cluster import on_cluster
from brickbat.progress import log, show_progress


def run_study(study: Callable[[Path, str], object], about: str | None) -> None:
    """Call `study(out, profile)` with the options of the command line."""
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", required=True, type=Path, metavar="DIR")
    parser.add_argument("--profile", choices=("toy", "cpu", "paper"), default="cpu", help="default: cpu")
    parser.add_argument("--cluster", metavar="ADDRESS", help="as for brickbat train")
    arguments = parser.parse_args()
    show_progress()
    try:
        with on_cluster(arguments.cluster):
            study(arguments.out, arguments.profile)
    except BrickbatError as error:
        parser.exit(2 if isinstance(error, InputError) else 1, f"{parser.prog}: {error}\n")


def present_corpora(names: Iterable[str]) -> list[Corpus]:
    """The named corpora, less those that cannot be read, which it names."""
    found = []
    for name in names:
        try:
            found.append(load_corpus(name))
        except InputError as error:
            log.warning(f"Skipping {name}. {error}")
    return found
