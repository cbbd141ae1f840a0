"""Add a prediction, and each label's probability, to every row of a file."""

import argparse

from brickbat.cli.options import (
    add_device_option,
    add_queue_options,
    add_read_options,
    queue_options,
    read_options,
)
from brickbat.notes import Note, tell


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a run's folder, its model/, an export or a cascade")
    parser.add_argument(
        "data", metavar="DATA", help="a file of posts, a corpus's name, or - for standard input"
    )
    parser.add_argument(
        "--out",
        required=True,
        metavar="FILE",
        help=".csv, .tsv, .jsonl, .xlsx, .parquet, or - for standard output",
    )
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="A,B",
        help="write only these columns, such as id,prediction",
    )
    add_device_option(parser, "cpu")
    add_queue_options(parser, "add a column `flagged`")
    add_read_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from brickbat.inference.prediction import predict_file
    from brickbat.notes import count_rows

    rows = predict_file(
        arguments.model,
        arguments.data,
        arguments.out,
        read_options(arguments, arguments.data),
        keep=arguments.keep,
        **queue_options(arguments),
    )
    if arguments.out != "-":
        tell(Note(f"Wrote {count_rows(rows)} to {arguments.out}."))
