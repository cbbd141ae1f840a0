"""Join models into one, in which each hands the posts of one label to the next."""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "steps", nargs="+", metavar="MODEL|LABEL", help="runs or exports, as in: run-a OFF run-b TIN run-c"
    )
    parser.add_argument("--out", required=True, metavar="MODEL", help="the cascade's folder")


def run(arguments: argparse.Namespace) -> None:
    from brickbat.inference.chaining import cascade

    labels = cascade(*arguments.steps, out=arguments.out)
    print(f"{arguments.out} predicts {', '.join(labels)}. Use it with `brickbat predict`.")
