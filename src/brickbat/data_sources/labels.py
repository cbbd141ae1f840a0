"""Label spellings, missing labels, and scores that stand for labels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from brickbat.data_sources.cells import as_number, cell_text, shown
from brickbat.errors import InputError

_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")
_LIST_OF_ONE = re.compile(r"""\[(["']?)([^"',]*)\1\]""")
_MISSING_WORDS = frozenset({"null", "nan", "na", "n/a", "#n/a", "<na>", "\\n", "-", "?"})


def label_key(label: str) -> str:
    """What spellings of one label share: `OFF`, ` off` and `Off.`, or `0` and `0.0`."""
    plain = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFKC", label)).casefold().split())
    number = as_number(plain)
    # A float would round long codes into one another.
    if number is not None and abs(number) < 2**53:
        return cell_text(number)
    # Turkish writes ı and i as I and İ, which casefold does not undo.
    return (plain.removesuffix(".") or plain).replace("ı", "i").replace("i\u0307", "i")


def _unlisted(cell: str) -> str:
    """`rude` for `["rude"]`, as annotation tools export a label. An empty list is no label."""
    match = _LIST_OF_ONE.fullmatch(cell)
    return match[2] if match else cell


def is_missing_word(label: str) -> bool:
    return label_key(label) in _MISSING_WORDS


def unify_spellings(cells: Sequence[str], known: Sequence[str] = ()) -> dict[str, str]:
    """Each cell's label: the spelling in `known`, else its commonest one. A missing label is empty."""
    spellings = {label_key(label): label for label in known}
    keys = {cell: label_key(_unlisted(cell)) for cell, _ in Counter(cells).most_common()}
    # Beside a single other label, "NA" is a class, such as "not abusive".
    classes = {*keys.values(), *spellings} - _MISSING_WORDS - {""}
    missing = _MISSING_WORDS if len(classes) != 1 else frozenset()
    for cell, key in keys.items():
        spelling = key if as_number(key) is not None else " ".join(_unlisted(cell).split())
        spellings.setdefault(key, spelling if key and key not in missing else "")
    return {cell: spellings[key] for cell, key in keys.items()}


def threshold_scores(cells: Sequence[str], threshold: float | None, place: str) -> Sequence[str]:
    """Scores as 0 and 1. A column of classes comes back as it is, and scores need a threshold."""
    scores = {cell: as_number(cell) for cell in set(cells) if cell.strip() and not is_missing_word(cell)}
    numbers = [score for score in scores.values() if score is not None]
    if threshold is None or not numbers:
        fractions = sorted(score for score in numbers if not score.is_integer())
        if fractions and len(numbers) > len(scores) / 2:
            raise InputError(
                f"{place}: holds scores such as {fractions[0]:g}, not classes. "
                "Add --threshold 0.5 to read a score of 0.5 or more as 1, or choose another --label."
            )
        return cells
    for row, cell in enumerate(cells, 1):
        if scores.get(cell, 0) is None:
            raise InputError(
                f"{place}, row {row}: {shown(cell)} is not a score. Fix it, or drop --threshold."
            )
    classes = {cell: str(int(score >= threshold)) for cell, score in scores.items() if score is not None}
    return [classes.get(cell, "") for cell in cells]
