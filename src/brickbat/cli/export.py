"""Distil a run's ensemble into one small, fast model."""

import argparse

from brickbat.cli.options import add_device_option, add_read_options, read_options
from brickbat.markup import plain_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_folder", metavar="DIR", help="the folder that train wrote")
    parser.add_argument("--out", required=True, metavar="MODEL", help="the export's folder")
    parser.add_argument(
        "--student",
        metavar="MEMBER",
        help="minilm (default), words (the fastest), or any other member",
    )
    parser.add_argument(
        "--unlabelled",
        action="append",
        default=[],
        metavar="DATA",
        help="more texts to learn from; repeatable",
    )
    add_device_option(parser, "auto")
    add_read_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from brickbat.training.distillation import export

    options = read_options(arguments, *arguments.unlabelled)
    done = export(arguments.run_folder, arguments.out, arguments.student, arguments.unlabelled, options)
    size, speed = f"{done.student_bytes / 1e6:,.1f} MB", f"{done.texts_per_second:,.0f}"
    grid = [
        ["model", "macro-F1", "size", "texts/s"],
        ["ensemble", f"{done.ensemble_f1:.3f}", f"{done.ensemble_bytes / 1e6:,.1f} MB", ""],
        [done.student, f"{done.student_f1:.3f}", size, speed],
    ]
    print(f"\n{plain_table(grid)}\n\nScored on {done.scored_on}. Wrote {done.folder}.")
