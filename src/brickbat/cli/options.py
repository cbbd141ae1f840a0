"""The options that several commands share."""

import argparse
import math
from dataclasses import replace
from functools import partial
from typing import Any

from brickbat.errors import InputError, unknown_name
from brickbat.tables.options import ReadOptions, same_path

LABEL_MAP = (
    "renames or drops labels: those of the --extra corpora if there are any, else DATA's and the test set's"
)
_COLUMNS = {
    "text": "the column of texts (default: found by name or content)",
    "label": "the column of labels, or several of 0 and 1 as a,b,c (default: found by name or content)",
    "id": "the column of ids (default: found by name, else rows are numbered)",
    "group": "rows with the same value in this column share a fold, and a side of the test split",
    "split": "the column that says train, dev or test, or none (default: one that holds only such words)",
}


class _ForAFile(argparse.Action):
    """Keeps the options in their order, since each belongs to the last `--for` before it."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, value: Any, option: Any = None) -> None:
        namespace.reading = [*namespace.reading, (self.dest, value)]


def add_read_options(parser: argparse.ArgumentParser, label_map: str = "", slices: bool = False) -> None:
    parser.set_defaults(reading=[])
    group = parser.add_argument_group("reading files", "A COLUMN is a name, or a number from 1.")
    add = partial(group.add_argument, action=_ForAFile, default=argparse.SUPPRESS)
    for role, meaning in _COLUMNS.items():
        add(f"--{role}", metavar="COLUMN", help=meaning)
    add("--where", metavar="COLUMN=VALUE", help="keep only the matching rows; repeatable")
    add(
        "--threshold",
        type=number,
        metavar="SCORE",
        help="for a column of scores: this or more is the label 1",
    )
    if label_map:
        add("--label-map", metavar="A=B,C=", help=label_map)
        add("--annotator", metavar="COLUMN", help="who voted, in a file with a row for each vote")
    if slices:
        add(
            "--by",
            metavar="COLUMN",
            help="also give scores for each value of this column, such as a language",
        )
    add("--sheet", metavar="NAME", help="a workbook's sheet, or a JSON document's list")
    add("--header", choices=("yes", "no"), help="whether the first row names the columns (default: detected)")
    add("--encoding", help="default: detected")
    add("--for", metavar="FILE", help="the options of this group that follow are for this file alone")


def read_options(arguments: argparse.Namespace, *sources: str | None) -> ReadOptions:
    """`sources` are the files that the command reads."""
    by_file: dict[str, dict[str, Any]] = {"": {}}
    own = by_file[""]
    for name, value in arguments.reading:
        if name == "for":
            if not any(same_path(value, it) for it in sources if it):
                raise unknown_name("file after --for", value, filter(None, sources))
            own = by_file.setdefault(next(it for it in sources if it and same_path(value, it)), {})
        elif name == "where":
            column, equals, wanted = value.partition("=")
            if not (column and equals):
                raise InputError(f'--where is "{value}". Write it like --where language=en')
            own.setdefault(name, {}).setdefault(column.strip(), []).append(wanted)
        elif name == "label_map":
            from brickbat.corpora.label_maps import parse_label_map

            own[name] = own.get(name, {}) | parse_label_map(value)
        elif name == "label" and name in own:
            own[name] = (*([own[name]] if isinstance(own[name], str) else own[name]), value)
        elif name in own:
            raise InputError(f"--{name} is given twice. Keep one, or put --for FILE before the other.")
        else:
            own[name] = value == "yes" if name == "header" else value
    return ReadOptions(**by_file.pop(""), files={name: ReadOptions(**it) for name, it in by_file.items()})


def mapped_options(arguments: argparse.Namespace, *sources: str | None) -> dict[str, Any]:
    """For the commands that decide by themselves which files `--label-map` is for."""
    options = read_options(arguments, *sources)
    return {"options": replace(options, label_map={}), "label_map": options.label_map}


def number(text: str) -> float:
    value = float(text.replace(",", ".").removesuffix("%")) / (100 if text.endswith("%") else 1)
    if not math.isfinite(value):
        raise ValueError(text)
    return value


def add_queue_options(parser: argparse.ArgumentParser, effect: str) -> None:
    about = f"These {effect}, at a threshold that was chosen out of fold. They can be combined."
    add = parser.add_argument_group("review queues", about).add_argument
    add("--min-precision", type=number, metavar="SHARE", help="such as 0.9: this many of the flags are right")
    add("--min-recall", type=number, metavar="SHARE", help="such as 0.9: this much of the abuse is caught")
    add("--flag-share", type=number, metavar="SHARE", help="such as 0.05: no more of the posts are flagged")
    add(
        "--flag",
        action="append",
        default=[],
        metavar="LABEL",
        help="the label to catch (default: all that are not harmless)",
    )


def add_device_option(parser: argparse.ArgumentParser, usual: str) -> None:
    parser.add_argument(
        "--device", help=f"for transformers: auto, cpu, cuda, cuda:NUMBER or mps (default: {usual})"
    )


def queue_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in ("min_precision", "min_recall", "flag_share", "flag")}
