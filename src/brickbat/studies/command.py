"""The command line that all study scripts share."""

import argparse
from collections.abc import Callable
from pathlib import Path

from brickbat.errors import BrickbatError, InputError
from brickbat.experiments.cluster import on_cluster
from brickbat.progress import show_progress


def run_study(study: Callable[[Path, str], object], about: str | None) -> None:
    """Call `study(out, profile)` with the options of the command line."""
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", required=True, type=Path, metavar="DIR")
    parser.add_argument("--profile", choices=("toy", "cpu", "paper"), default="cpu", help="default: cpu")
    parser.add_argument("--cluster", metavar="ADDRESS", help="as for brickbat train")
    arguments = parser.parse_args()
    show_progress()
    try:
        with on_cluster(arguments.cluster):
            study(arguments.out, arguments.profile)
    except (BrickbatError, OSError) as error:
        parser.exit(2 if isinstance(error, InputError) else 1, f"{parser.prog}: {error}\n")
    except KeyboardInterrupt:
        parser.exit(130, f"\n{parser.prog}: interrupted. The same command resumes from the finished work.\n")
