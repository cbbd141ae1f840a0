"""Test a saved model on HateCheck or its kin, and add the result to its card."""

import argparse
import json
from dataclasses import asdict

from brickbat.cli.options import add_device_option, add_queue_options, queue_options
from brickbat.markup import plain_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a run's folder, its model/, an export or a cascade")
    parser.add_argument(
        "--suite",
        metavar="NAME",
        help="hatecheck, hatemojicheck, or hatecheck-ar, -de, -es, -pt or -zh (default: "
        "HateCheck in the model's language)",
    )
    add_device_option(parser, "cpu")
    add_queue_options(parser, "audit the flags in place of the predictions")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> None:
    from brickbat.evaluation.audit import audit

    result = audit(arguments.model, suite=arguments.suite, **queue_options(arguments))
    if arguments.json:
        print(json.dumps(asdict(result), indent=1))
    else:
        print(*map(plain_table, result.tables()), "\n".join(result.notes), sep="\n\n")
