"""Train an ensemble, and write its scores, significance tables, predictions and model."""

import argparse
import tomllib
from typing import TYPE_CHECKING, Any

from brickbat.cli.reading import add_read_options, read_options

if TYPE_CHECKING:
    from brickbat.experiments.training import Result


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a file of labelled posts, or a name from `data list`")
    parser.add_argument("--out", required=True, metavar="DIR", help="the run's folder")
    parser.add_argument("--test", metavar="DATA", help="default: a named corpus's own test set")
    add_training_options(parser)
    add_read_options(parser)


def add_training_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-texts",
        dest="texts",
        action="store_false",
        help="quote no post in the run's folder, to share it",
    )
    add = parser.add_argument_group("members").add_argument
    add(
        "--members",
        metavar="A,B",
        help="default: linear,fasttext,cnn-bilstm,roberta,toxic-bert. Also cnn, cnn-2, bilstm, bigru, bert, "
        "xlm-roberta, minilm, words, hf:NAME_OR_FOLDER, or a .toml file",
    )
    add(
        "--lineup",
        metavar="NAME",
        help="default, multilingual, light, full-system, deep, with-solid, or a .toml file",
    )
    add(
        "--language", metavar="CODE", help="default: en, or a named corpus's. Others get multilingual members"
    )
    add(
        "--set",
        action="append",
        type=setting,
        default=[],
        metavar="MEMBER.SETTING=VALUE",
        help="such as roberta.trained_layers=all; repeatable",
    )
    add("--vectors", metavar="FILE", help="pretrained word vectors, such as fastText's .vec")
    add(
        "--tune",
        nargs="?",
        type=int,
        const=True,
        default=0,
        metavar="TRIALS",
        help="search each member's settings (10 trials)",
    )
    add("--voting", metavar="RULE", help="the members' weights: learnt (default), equal or score")
    add = parser.add_argument_group("cross-validation").add_argument
    add("--folds", type=int, default=5, metavar="N", help="default: 5")
    add("--seeds", type=int, default=1, metavar="N", help="repeats, each with new folds (default: 1)")
    add("--seed", type=int, default=0, metavar="N", help="the first seed (default: 0)")
    add("--jobs", type=int, metavar="N", help="units trained at once (default: to suit the cores)")
    add("--cluster", metavar="ADDRESS", help="train on Dask (tcp://HOST:8786) or Ray (ray:HOST:6379)")
    add = parser.add_argument_group("more data and imbalance").add_argument
    add("--extra", action="append", default=[], metavar="DATA", help="a corpus to merge in; repeatable")
    add("--label-map", default="", metavar="A=B,C=D", help="the extra corpora's labels in DATA's terms")
    add(
        "--balance",
        metavar="METHOD",
        help="joined by commas: tuned-threshold (default), none, oversample, undersample, combi, mask-fill, "
        "lexicon, external, back-translate, threshold, weighted, focal, weighted-focal, auto",
    )
    add(
        "--translator",
        metavar="NAME",
        help="apertium (default), opus-mt, hf:OUT+BACK, libre:URL, deepl, google",
    )
    add("--pivots", default="", metavar="A,B", help="the languages to translate through, in order")


def setting(text: str) -> tuple[str, Any]:
    name, value = text.split("=", 1)
    try:
        return name, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return name, value  # A word needs no quotes.


def training_options(arguments: argparse.Namespace) -> dict[str, Any]:
    from brickbat.data_sources.label_maps import parse_label_map

    plain = "members lineup language vectors tune voting folds seeds seed jobs cluster"
    plain += " extra balance translator pivots"
    options = {name: getattr(arguments, name) for name in plain.split()}
    return {
        **options,
        "texts": arguments.texts,
        "settings": dict(arguments.set),
        "label_map": parse_label_map(arguments.label_map),
    }


def run(arguments: argparse.Namespace) -> None:
    from brickbat.experiments.training import train

    options = training_options(arguments)
    print_result(
        train(arguments.data, arguments.out, test=arguments.test, options=read_options(arguments), **options)
    )


def print_result(result: "Result") -> None:
    from brickbat.experiments.caveats import caveats
    from brickbat.experiments.tables import systems_grid
    from brickbat.markup import plain_table

    header, *rows = systems_grid(result.comparison)
    weights = {name: f"{weight:.2f}" for name, weight in result.weights.items()}
    print(f"\n{plain_table([[*header, 'weight'], *([*row, weights.get(row[0], '')] for row in rows)])}")
    print("\nMacro-F1. * marks the best system, and all that are not significantly worse.")
    for caveat in caveats(result.notes):
        print(caveat)
    written = {
        "report.html": "start here: the results in plain words, with charts",
        "scores.csv": "all scores, with each fold's in folds.csv",
        "significance.md": "the tests, also as .tex and .csv",
        "predictions.csv": "predictions, with the out-of-fold ones in oof.csv",
        "mistakes.csv": "confident mistakes, and likely wrong labels",
        "model": "for `brickbat predict`",
    }
    print(f"\n{plain_table([[str(result.folder / name), what] for name, what in written.items()])}")
