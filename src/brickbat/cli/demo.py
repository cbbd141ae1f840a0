"""Train on a small bundled corpus, to see how it all works."""

import argparse

from brickbat.cli.train import add_training_options, print_result, training_options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", default="brickbat-demo", metavar="DIR", help="default: brickbat-demo")
    add_training_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from brickbat.experiments.training import demo_corpus, train

    print_result(train(demo_corpus(), arguments.out, **training_options(arguments)))
