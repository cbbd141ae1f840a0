"""The errors that a user can act on. The command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class BrickbatError(Exception):
    """A run could not go on. The message names the cause."""


class InputError(BrickbatError, ValueError):
    """Bad input. The message names the file, the row or column, the cause and the fix."""


def unknown_name(what: str, name: str, known: Iterable[str], alternative: str = "") -> InputError:
    """The error for a name outside a closed list, with the nearest match."""
    names = sorted(known)
    guess = "".join(f' Did you mean "{match}"?' for match in get_close_matches(name.lower(), names, n=1))
    return InputError(f'Unknown {what} "{name}".{guess} Choose from: {", ".join(names)}{alternative}.')
