"""Test a saved model on HateCheck, and add the result to its card."""

import argparse
import json
from dataclasses import asdict

from brickbat.cli.options import add_flag_option
from brickbat.markup import plain_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a run's folder, its model/, or an export")
    add_flag_option(parser, "a label that counts as hateful; repeatable (default: all that are not harmless)")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> None:
    from brickbat.evaluation.audit import audit

    result = audit(arguments.model, arguments.flag)
    if arguments.json:
        print(json.dumps(asdict(result), indent=1))
    else:
        print(*map(plain_table, result.tables()), "\n".join(result.notes), sep="\n\n")
