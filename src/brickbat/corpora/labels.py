"""Label spellings, missing labels, and scores that stand for labels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from brickbat.corpora.label_sets import NO_LABELS
from brickbat.errors import InputError, unknown_name
from brickbat.notes import Note
from brickbat.tables.cells import as_number, cell_text, shown
from brickbat.tables.names import HARM, name_key
from brickbat.tables.options import ReadOptions
from brickbat.tables.table import MAX_CLASSES, Table

_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")
_LIST_ITEM = re.compile(r""""([^"]*)"|'([^']*)'|([^\s,\[\]"'][^,\[\]]*)""")
MISSING_WORDS = frozenset({"null", "nan", "na", "n/a", "#n/a", "<na>", "\\n", "-", "?"})


def label_key(label: str) -> str:
    """What spellings of one label share: `OFF`, ` off` and `Off.`, or `0` and `0.0`."""
    plain = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFKC", label)).casefold().split())
    number = as_number(plain)
    # A float would round long codes into one another.
    if number is not None and abs(number) < 2**53:
        return cell_text(number)
    # Turkish writes ı and i as I and İ, which casefold does not undo.
    return (plain.removesuffix(".") or plain).replace("ı", "i").replace("i\u0307", "i")


#: More distinct whole numbers than these are scores.
_MOST_NUMBERED_CLASSES = 10


def named_label(labels: Sequence[str], name: str, what: str) -> str:
    """The spelling in `labels` of one that a user typed."""
    spellings = {label_key(label): label for label in labels}
    if name not in labels and label_key(name) not in spellings:
        raise unknown_name(what, name, labels)
    return name if name in labels else spellings[label_key(name)]


def labels_text(labels: Sequence[str]) -> str:
    return " or ".join(labels) if len(labels) <= 4 else f"{', '.join(labels[:3])} or {len(labels) - 3} others"


def read_labels(
    cells: Sequence[str], table: Table, column: int, options: ReadOptions, known: Sequence[str] = ()
) -> tuple[list[str], list[Note]]:
    """A column's labels, spelt as in `known`, and what was made of them. A missing label is empty."""
    title = table.columns[column]
    place, notes = f"{table.name}, column {shown(title)}", []
    rows = dict(zip(reversed(cells), range(len(cells), 0, -1), strict=True))
    plain = {cell: _single(cell, f"{place}, row {row}") for cell, row in rows.items()}
    if names := table.class_names.get(title):
        plain = {
            cell: names[int(it)] if it.isdecimal() and int(it) < len(names) else ""
            for cell, it in plain.items()
        }
    keys = set(map(label_key, plain.values())) - {""}
    missing = _placeholders(keys, title, known) - set(map(label_key, options.label_map))
    if blanked := sorted(keys & missing):
        notes.append(Note(f"{place}: read {', '.join(map(shown, blanked))} as no label."))
    plain = {cell: "" if label_key(it) in missing else it for cell, it in plain.items()}
    own = "threshold" not in options.borrowed or name_key(title) in map(name_key, options.label_names())
    if classes := _cut_scores(
        {it: rows[cell] for cell, it in plain.items() if it.strip()}, place, options, own
    ):
        notes.append(Note(f"{place}: read a score of {options.threshold:g} or more as 1."))
    labels = [classes.get(plain[cell], plain[cell]) for cell in cells]
    spelling = unify_spellings(labels, known)
    check_label_count(set(spelling.values()) - {""}, place)
    if respelt := [f"{shown(cell)} as {shown(it)}" for cell, it in spelling.items() if it != cell.strip()]:
        notes.append(Note(f"{place}: read {', '.join(respelt[:10])}."))
    return [spelling[label] for label in labels], notes


def unify_spellings(cells: Sequence[str], known: Sequence[str] = ()) -> dict[str, str]:
    """Each cell's label: the spelling in `known`, else its commonest one."""
    spellings = {label_key(label): label for label in known} | {"": ""}
    keys = {cell: label_key(cell) for cell, _ in Counter(cells).most_common()}
    for cell, key in keys.items():
        spellings.setdefault(key, key if as_number(key) is not None else " ".join(cell.split()))
    return {cell: spellings[key] for cell, key in keys.items()}


def listed_labels(cell: str) -> list[str] | None:
    """The items of `["rude", "spam"]`; None for a cell that is no list."""
    text = cell.strip()
    if not (text.startswith("[") and text.endswith("]")) or text.startswith('[{"'):
        return None
    return ["".join(it).strip() for it in _LIST_ITEM.findall(text)]


def _single(cell: str, place: str) -> str:
    """`rude` for `["rude"]`, as annotation tools export a label."""
    if cell.strip().startswith(('{"', '[{"')):
        raise InputError(
            f"{place}: holds a structure, {shown(cell.strip())}. "
            "Give --label the path to the label inside it."
        )
    listed = listed_labels(cell)
    return cell if listed is None or len(listed) > 1 else listed[0] if listed else NO_LABELS


def _placeholders(keys: set[str], title: str, known: Sequence[str]) -> set[str]:
    """The cells that stand for no label in this column."""
    known_keys = set(map(label_key, known))
    classes = (keys | known_keys) - MISSING_WORDS
    # Beside a single other label, "NA" is a class, such as "not abusive". So is "-" beside "+".
    missing = set() if len(classes) == 1 else set(MISSING_WORDS)
    if any(not any(map(str.isalnum, it)) for it in classes - {NO_LABELS}):
        missing -= {"-", "?"}
    # Public test sets mark unscored rows -1. Elsewhere it is a class, such as a negative sentiment.
    if (known or HARM.fullmatch(name_key(title))) and (keys - missing == {"-1"} or {"0", "1"} <= keys):
        missing.add("-1")
    return missing - known_keys


def _cut_scores(rows: Mapping[str, int], place: str, options: ReadOptions, own: bool) -> dict[str, str]:
    """Each score's class; nothing for a column of classes. `own`: the threshold is this column's."""
    scores = {cell: score for cell in rows if (score := as_number(cell)) is not None}
    fractions = sorted(it for it in scores.values() if not it.is_integer())
    threshold = options.threshold
    if set(scores.values()) <= {0, 1}:
        return {}
    if threshold is None or (not own and threshold > 1 >= max(scores.values())):
        if fractions and len(scores) > len(rows) / 2:
            raise InputError(
                f"{place}: holds scores such as {fractions[0]:g}, not classes. Choose another --label, or to "
                f"read a score of 0.5 or more as 1, add {options.typed('threshold', 0.5)}"
            )
        return {}
    if not (own or fractions or len(scores) > _MOST_NUMBERED_CLASSES):
        return {}
    if others := sorted(rows.keys() - scores.keys(), key=rows.__getitem__):
        raise InputError(
            f"{place}, row {rows[others[0]]}: {shown(others[0])} is not a score. Fix it, or drop --threshold."
        )
    return {cell: str(int(score >= threshold)) for cell, score in scores.items()}


def check_label_count(labels: Collection[str], place: str) -> None:
    if len(labels) > MAX_CLASSES:
        raise InputError(
            f"{place}: has {len(labels):,} different labels, and the limit is {MAX_CLASSES}. "
            "Choose another column with --label, or give --threshold if these are scores."
        )
