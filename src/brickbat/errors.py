"""The errors that a user can act on. The command line prints them without a traceback."""

import json
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class BrickbatError(Exception):
    """A run could not go on. The message names the cause."""


class InputError(BrickbatError, ValueError):
    """Bad input. The message names the file, the row or column, the cause and the fix."""


def unknown_name(what: str, name: str, known: Iterable[str], alternative: str = "") -> InputError:
    """The error for a name outside a closed list, with the nearest match."""
    names = sorted(known)
    guess = "".join(f' Did you mean "{match}"?' for match in get_close_matches(name.lower(), names, n=1))
    return InputError(f'Unknown {what} "{name}".{guess} Choose from: {", ".join(names)}{alternative}.')


#: Modules that each extra brings.
_EXTRAS = {
    "train": ("sklearn", "torch", "transformers", "imblearn"),
    "dask": ("distributed",),
    "ray": ("ray",),
}


def has_extra(extra: str) -> bool:
    return all(map(find_spec, _EXTRAS[extra]))


def require_extra(extra: str, purpose: str) -> None:
    """Refuse, with the line to run, what the light install cannot do."""
    if has_extra(extra):
        return
    from importlib.metadata import distribution

    # The name alone would fetch another project, so the line names the place that this copy came from.
    origin = json.loads(distribution("brickbat").read_text("direct_url.json") or "{}")
    url, vcs = origin.get("url"), origin.get("vcs_info")
    source = f"{vcs['vcs']}+{url}@{vcs['commit_id']}" if vcs else url
    wanted = f"brickbat[{extra}] @ {source}" if source else f".[{extra}]"
    raise InputError(f'{purpose} needs the {extra} extra. Run: pip install "{wanted}"')
