"""The options that every command which reads data shares."""

import argparse
import math

from brickbat.data_sources.options import ReadOptions

_COLUMNS = {
    "text": "the column of texts (default: found by name or content)",
    "label": "the column of labels (default: found by name or content)",
    "id": "the column of ids (default: found by name, else rows are numbered)",
    "group": "rows with the same value in this column share a fold",
}


def add_read_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading files", "A COLUMN is a name, or a number from 1.")
    for role, meaning in _COLUMNS.items():
        group.add_argument(f"--{role}", metavar="COLUMN", help=meaning)
    group.add_argument(
        "--threshold",
        type=number,
        metavar="SCORE",
        help="for a column of scores: this or more is the label 1",
    )
    group.add_argument("--encoding", help="default: UTF-8, UTF-16 or Windows-1252, as the file has it")


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    columns = {role: getattr(arguments, role) for role in _COLUMNS}
    return ReadOptions(**columns, threshold=arguments.threshold, encoding=arguments.encoding)


def number(text: str) -> float:
    value = float(text.replace(",", "."))
    if not math.isfinite(value):
        raise ValueError(text)
    return value
