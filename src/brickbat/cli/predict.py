"""Add a prediction, and each label's probability, to every row of a file."""

import argparse

from brickbat.cli.flagging import add_precision_options
from brickbat.cli.reading import add_read_options, read_options
from brickbat.progress import log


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
    add_precision_options(parser, "add a column `flagged`")
    add_read_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from brickbat.data_sources.file_corpus import count_rows
    from brickbat.ensemble.prediction import predict_file

    rows = predict_file(
        arguments.model,
        arguments.data,
        arguments.out,
        read_options(arguments),
        min_precision=arguments.min_precision,
        flag=arguments.flag,
    )
    if arguments.out != "-":
        log.info(f"Wrote {count_rows(rows)} to {arguments.out}.")
