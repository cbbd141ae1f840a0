"""Score files of predictions, from any tool, and test whether they really differ."""

import argparse
import json
from dataclasses import asdict

from brickbat.cli.options import add_read_options, read_options
from brickbat.markup import plain_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--gold", required=True, metavar="DATA", help="the true labels: a file or a corpus's name"
    )
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="predictions, joined by a shared id or text, else by row"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_read_options(parser, "renames labels, or drops gold rows")


def run(arguments: argparse.Namespace) -> None:
    from brickbat.evaluation.compare import compare_files
    from brickbat.stats.tables import interval_text, p_text

    result = compare_files(
        arguments.gold, arguments.files, read_options(arguments, arguments.gold, *arguments.files)
    )
    if arguments.json:
        print(json.dumps(asdict(result), indent=1))
        return
    scores = (
        [name, f"{f1:.3f}", interval_text(result.intervals[name])] for name, f1 in result.scores.items()
    )
    print(plain_table([["file", "macro-F1", "95% interval"], *scores]))
    if result.pairs:
        pairs = (
            [
                it.a,
                it.b,
                f"{it.difference:+.3f}",
                interval_text(it.interval, "+"),
                *map(p_text, (it.p, it.p_holm)),
            ]
            for it in result.pairs
            if it.interval
        )
        print(f"\n{plain_table([['a', 'b', 'a - b', '95% interval', 'p', 'p (Holm)'], *pairs])}")
    print(f"\nPaired bootstrap over {result.rows:,} rows.")
