"""Train on a small bundled corpus, to see how it all works."""

import argparse

from brickbat.cli.train import add_training_options, train_with
from brickbat.errors import require_extra


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", default="brickbat-demo", metavar="DIR", help="default: brickbat-demo")
    add_training_options(parser)


def run(arguments: argparse.Namespace) -> None:
    require_extra("train", "demo")
    from brickbat.runs import demo_corpus

    train_with(arguments, demo_corpus())
