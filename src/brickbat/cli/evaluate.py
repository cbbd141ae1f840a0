"""Score a saved model on new labelled data, to see whether it still holds."""

import argparse
import json
from dataclasses import asdict

from brickbat.cli.options import (
    add_device_option,
    add_queue_options,
    add_read_options,
    mapped_options,
    queue_options,
)
from brickbat.markup import plain_table

_DRIFT = {
    "lower": "The score is lower than at training, by more than noise.",
    "higher": "The score is higher than at training, by more than noise.",
    "none": "The difference from the score at training is within noise.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a run's folder, its model/, an export or a cascade")
    parser.add_argument("data", metavar="DATA", help="a file of labelled posts, or a corpus's name")
    add_device_option(parser, "cpu")
    add_queue_options(parser, "also score the flags")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_read_options(parser, "DATA's labels in the model's terms", slices=True)


def run(arguments: argparse.Namespace) -> None:
    from brickbat.evaluation.evaluate import evaluate
    from brickbat.stats.breakdown import slices_grid
    from brickbat.stats.estimates import rate_text

    result = evaluate(
        arguments.model,
        arguments.data,
        **queue_options(arguments),
        **mapped_options(arguments, arguments.data),
    )
    if arguments.json:
        print(json.dumps(asdict(result), indent=1))
        return
    scores = {"now": result.macro_f1, f"at training, {result.reference_rows}": result.reference}
    rows = ([name, f"{it.rows:,}", str(it)] for name, it in scores.items() if it)
    print(f"\n{plain_table([['', 'rows', 'macro-F1 (95% interval)'], *rows])}")
    print(f"\n{plain_table(result.classes_grid())}\n")
    if result.slices:
        print(f"{plain_table(slices_grid(result.slices))}\n")
    if flags := result.flagged:
        print(
            f"The flags here: precision {rate_text(flags.precision)}, recall {rate_text(flags.recall)}, "
            f"{flags.share_picked:.1%} of posts flagged."
        )
    print(*[_DRIFT[result.drift]] * bool(result.reference), *result.warnings, sep="\n")
