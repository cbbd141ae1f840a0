"""Train an ensemble, and write its scores, significance tables, predictions and model."""

import argparse
from typing import TYPE_CHECKING, Any

from brickbat.cli.options import LABEL_MAP, add_device_option, add_read_options, mapped_options
from brickbat.errors import require_extra

if TYPE_CHECKING:
    from brickbat.corpora.loading import Source
    from brickbat.runs import Result


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a file of labelled posts, or a name from `data list`")
    parser.add_argument("--out", required=True, metavar="DIR", help="the run's folder")
    parser.add_argument("--test", metavar="DATA", help="default: a named corpus's own test set")
    add_training_options(parser)


def add_training_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-texts",
        dest="texts",
        action="store_false",
        help="quote no post in the run's folder, to share it",
    )
    parser.add_argument(
        "--harmless",
        action="append",
        default=[],
        metavar="LABEL",
        help="the harmless class, where its name does not say so; repeatable",
    )
    parser.add_argument(
        "--no-sentences",
        dest="sentences",
        action="store_false",
        help="score posts only whole: faster, but friendly sentences can hide an insult",
    )
    add_device_option(parser, "auto")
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
    add(
        "--balance",
        metavar="METHOD",
        help="joined by commas: tuned-threshold (default), none, oversample, undersample, combi, mask-fill, "
        "lexicon, external, back-translate, threshold, weighted, focal, weighted-focal, auto",
    )
    add(
        "--translator",
        metavar="NAME",
        help="apertium (default), opus-mt, hf:OUT+BACK, libre:URL, deepl, google, mymemory",
    )
    add("--pivots", default="", metavar="A,B", help="the languages to translate through, in order")
    add_read_options(parser, LABEL_MAP, slices=True)


def setting(text: str) -> tuple[str, Any]:
    import tomllib

    name, value = text.split("=", 1)
    try:
        return name, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return name, value  # A word needs no quotes.


def train_with(arguments: argparse.Namespace, data: "Source", test: str | None = None) -> None:
    from brickbat.runs import train

    read_apart = ("run", "data", "out", "test", "set", "reading")
    options = {name: value for name, value in vars(arguments).items() if name not in read_apart}
    options |= mapped_options(arguments, data if isinstance(data, str) else None, test, *arguments.extra)
    _print(train(data, arguments.out, test=test, settings=dict(arguments.set), **options))


def run(arguments: argparse.Namespace) -> None:
    require_extra("train", "train")
    train_with(arguments, arguments.data, arguments.test)


def _print(result: "Result") -> None:
    from brickbat.markup import plain_table
    from brickbat.notes import caveats
    from brickbat.stats.breakdown import labels_grid, slices_grid
    from brickbat.stats.tables import systems_grid

    header, *rows = systems_grid(result.comparison)
    weights = {name: f"{weight:.2f}" for name, weight in result.weights.items()}
    print(f"\n{plain_table([[*header, 'weight'], *([*row, weights.get(row[0], '')] for row in rows)])}")
    print("\nMacro-F1. * marks the best system, and all that are not significantly worse.")
    part = list(result.breakdowns.values())[-1]
    if not result.comparison.systems[-1].outcomes[0].out_of_fold.exclusive:
        print(f"\nEach label, {part.where}:\n{plain_table(labels_grid(part.labels))}")
    for part in (it for it in result.breakdowns.values() if it.slices):
        print(f"\nEach slice, {part.where}:\n{plain_table(slices_grid(part.slices))}")
    for caveat in caveats(result.notes):
        print(caveat)
    written = {
        "report.html": "start here: the results in plain words, with charts",
        "scores.csv": "all scores, with each fold's in folds.csv and each label's in labels.csv",
        "significance.md": "the tests, also as .tex and .csv",
        "predictions.csv": "predictions, with the out-of-fold ones in oof.csv",
        "mistakes.csv": "confident mistakes, and likely wrong labels",
        "model": "for `brickbat predict`",
    }
    print(f"\n{plain_table([[str(result.folder / name), what] for name, what in written.items()])}")
