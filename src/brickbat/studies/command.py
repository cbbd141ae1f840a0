"""The command line that all study scripts share."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from brickbat.progress import exit_status
from brickbat.training import recipe
from brickbat.training.recipe import Recipe

#: What the script's command line gives to each recipe that the script makes.
_GIVEN: dict[str, Any] = {}


def make_recipe(**options: Any) -> Recipe:
    """A recipe from the options of `brickbat train`."""
    return recipe.make_recipe(**(_GIVEN | options))


def run_study(study: Callable[[Path, str], object], about: str | None) -> None:
    """Call `study(out, profile)` with the options of the command line."""
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", required=True, type=Path, metavar="DIR")
    parser.add_argument("--profile", choices=("toy", "cpu", "paper"), default="cpu", help="default: cpu")
    parser.add_argument("--cluster", metavar="ADDRESS", help="as for brickbat train")
    arguments = parser.parse_args()
    _GIVEN["cluster"] = arguments.cluster
    if status := exit_status(parser.prog, partial(study, arguments.out, arguments.profile)):
        parser.exit(status)
