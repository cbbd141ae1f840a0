"""The options that choose an operating point."""

import argparse

from brickbat.cli.reading import number


def add_flag_option(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument("--flag", action="append", default=[], metavar="LABEL", help=meaning)


def add_precision_options(parser: argparse.ArgumentParser, effect: str) -> None:
    parser.add_argument(
        "--min-precision",
        type=number,
        metavar="SHARE",
        help=f"such as 0.9: {effect}, at the threshold that reached this precision out of fold",
    )
    add_flag_option(parser, "the label that --min-precision is for (default: all that are not harmless)")
