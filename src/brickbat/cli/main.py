"""The `brickbat` command. Heavy imports stay inside the commands, so that `--help` is instant."""

import argparse
import importlib
from collections.abc import Sequence

#: Each is a module of this package with `configure(parser)` and `run(arguments)`; its docstring is its help.
COMMANDS = ("demo", "check", "train", "predict", "compare", "export", "cascade", "evaluate", "audit", "data")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="brickbat", description="Train, test and use an offensive-language classifier."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = importlib.import_module(f"brickbat.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    from brickbat.devices import using_device
    from brickbat.progress import exit_status

    def run() -> None:
        with using_device(getattr(arguments, "device", None)):
            arguments.run(arguments)

    return exit_status("brickbat", run)
