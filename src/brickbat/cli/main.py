"""The `brickbat` command. Heavy imports stay inside the commands, so that `--help` is instant."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from brickbat.errors import BrickbatError, InputError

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
    from brickbat.progress import show_progress

    show_progress()
    try:
        arguments.run(arguments)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Spare Python's last flush the same error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (BrickbatError, OSError) as error:
        print(f"brickbat: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("\nbrickbat: interrupted. The same command resumes from the finished work.", file=sys.stderr)
        return 130
    return 0
