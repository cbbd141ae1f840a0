"""Which column holds the text, the label and the id: as asked, else by name, else by content."""

import re
from collections.abc import Sequence
from statistics import fmean

from brickbat.data_sources import column_names as names
from brickbat.data_sources.cells import as_number, cell_text, shown
from brickbat.data_sources.labels import label_key
from brickbat.data_sources.options import ReadOptions
from brickbat.data_sources.table import Table
from brickbat.errors import InputError

__all__ = ["asked_column", "cell_text", "find_label_column", "id_column", "label_column", "text_column"]

_WORD = re.compile(r"[^\W\d_]{2,}")


def text_column(table: Table, options: ReadOptions) -> int:
    if (asked := asked_column(table, "text", options)) is not None:
        return asked
    return _only(table, "text", _text_candidates(table, options))


def label_column(table: Table, options: ReadOptions) -> int:
    found = find_label_column(table, options)
    return _only(table, "label", []) if found is None else found


def find_label_column(table: Table, options: ReadOptions, known: Sequence[str] = ()) -> int | None:
    """None where no column could hold labels. A column with `known` labels wins over its rivals."""
    if (asked := asked_column(table, "label", options)) is not None:
        return asked
    free = _free_columns(table, options)
    named = _by_name(table, names.LABEL, free)
    candidates = named or _categorical_columns(table, options, free)
    if known and (len(named) != 1):
        keys = set(map(label_key, known))
        matching = [it for it in candidates if keys & set(map(label_key, set(table.values(it))))]
        candidates = matching or (named if _by_name(table, names.LABEL[:2], free) else [])
    return _only(table, "label", candidates) if candidates else None


def id_column(table: Table, options: ReadOptions) -> int | None:
    """None where no column is clearly the id."""
    if (asked := asked_column(table, "id", options)) is not None:
        return asked
    free = _free_columns(table, options)
    if plainly_named := [it for it in _by_name(table, names.ID[:1], free) if table.values(it)]:
        return plainly_named[0]
    unique = [column for column in free if _is_unique(table, column)]
    if named := _by_name(table, names.ID, unique):
        return named[0] if len(named) == 1 else None
    unnamed = not (table.has_header and table.columns[0].strip())
    could_be = unnamed and 0 in unique and len(table.columns) > 1 and len(table.sample) > 2
    return (
        0 if could_be and all(re.fullmatch(r"[\w.-]*\d[\w.-]*", it[:80]) for it in table.values(0)) else None
    )


def asked_column(table: Table, role: str, options: ReadOptions) -> int | None:
    """The column that the option `role` names, if it names one."""
    wanted = getattr(options, role)
    if wanted is None:
        return None
    matches = _matching(table, wanted)
    if len(matches) > 1:
        numbers = " or ".join(str(column + 1) for column in matches)
        raise InputError(
            f"{table.name}: several columns are called {shown(wanted)}. Give --{role} {numbers}."
        )
    if not matches and not options.hints:
        raise InputError(
            f"{table.name}: has no column {shown(str(wanted))}. "
            f"Give --{role} the name or number of one of these: {_listed(table, range(len(table.columns)))}."
        )
    return matches[0] if matches else None


def _matching(table: Table, wanted: str) -> list[int]:
    wanted = str(wanted)
    if wanted.isdecimal() and 1 <= int(wanted) <= len(table.columns):
        return [int(wanted) - 1]
    exact = [column for column, name in enumerate(table.columns) if name == wanted]
    key = names.name_key(wanted)
    return exact or [
        column for column, name in enumerate(table.columns) if key and names.name_key(name) == key
    ]


def _free_columns(table: Table, options: ReadOptions) -> list[int]:
    asked = (options.text, options.label, options.id)
    taken = {column for wanted in asked if wanted for column in _matching(table, wanted)}
    return [column for column in range(len(table.columns)) if column not in taken]


def _by_name(table: Table, tiers: Sequence[re.Pattern[str]], among: Sequence[int]) -> list[int]:
    keys = {column: names.name_key(table.columns[column]) for column in among}
    matches = ([column for column in among if tier.fullmatch(keys[column])] for tier in tiers)
    return next(filter(None, matches), [])


def _text_candidates(table: Table, options: ReadOptions) -> list[int]:
    free = _free_columns(table, options)
    if surely := _by_name(table, names.TEXT[:1], free):
        return surely
    # An author's full name can be longer than the posts, of which many may be only a picture.
    free = [it for it in free if not _is_bookkeeping(table, it)] or free
    prose = {column: _prose_length(table.values(column)) for column in free}
    longest = max(prose.values(), default=0)
    # Beside the posts, a column called "comment" or "post" may hold a few remarks, or numbers.
    full = [it for it in free if not longest or (prose[it] and len(table.values(it)) > len(table.sample) / 2)]
    if named := _by_name(table, names.TEXT, full) or [
        it for it in full if names.is_text_name(table.columns[it])
    ]:
        return named
    varied = [it for it in full if not _is_categorical(table.values(it))] or full or free
    if not longest:
        wordy = [it for it in varied if any(as_number(value) is None for value in table.values(it))]
        others = {*_by_name(table, names.LABEL, free), *_by_name(table, names.ID, free)}
        return [it for it in (free if len(table.columns) == 1 else wordy) if it not in others]
    longest = max(prose[it] for it in varied)
    # Names and places are short. A reply beside its parent is not, however long the parent.
    return [it for it in varied if prose[it] >= min(longest / 2, 20)]


def _prose_length(values: list[str]) -> float:
    """The mean number of letters, counting only cells that are more than one ASCII token, and not JSON."""
    cells = [value[:500] for value in values[:200] if not value.startswith(('{"', '[{"'))]
    lengths = [sum(map(len, _WORD.findall(it))) if " " in it or not it.isascii() else 0 for it in cells]
    return fmean(lengths) if lengths else 0


def _is_categorical(values: list[str]) -> bool:
    return len(set(map(label_key, set(values)))) <= min(50, len(values) * 0.7)


def _categorical_columns(table: Table, options: ReadOptions, free: list[int]) -> list[int]:
    """The columns that could be labels by their content."""
    if len(table.columns) == 1:
        values = table.values(0)
        return (
            [0]
            if free and not table.has_header and _is_categorical(values) and not _prose_length(values)
            else []
        )
    texts = [] if options.text else [it for it in _text_candidates(table, options) if _is_text(table, it)]
    taken = {*texts, id_column(table, options.as_hints()), asked_column(table, "group", options.as_hints())}
    rest = [
        column
        for column in free
        if column not in taken and table.values(column) and not _is_bookkeeping(table, column)
    ]
    repeating = [it for it in rest if _is_categorical(table.values(it))]
    varying = [it for it in repeating if len(set(table.values(it))) > 1]
    # In a handful of rows, labels need not repeat.
    short = [it for it in rest if len(table.sample) < 10 and max(map(len, table.values(it))) <= 20]
    return varying or repeating or short


def _is_bookkeeping(table: Table, column: int) -> bool:
    return bool(names.BOOKKEEPING.fullmatch(names.name_key(table.columns[column])))


def _is_text(table: Table, column: int) -> bool:
    return names.is_text_name(table.columns[column]) or _prose_length(table.values(column)) > 0


def _is_unique(table: Table, column: int) -> bool:
    return len(set(table.values(column))) == len(table.sample)


def _listed(table: Table, columns: Sequence[int]) -> str:
    listed = [f"{column + 1} {shown(table.columns[column])}" for column in columns[:30]]
    return ", ".join(listed + ["…"] * (len(columns) > 30))


def _only(table: Table, role: str, candidates: list[int]) -> int:
    if len(candidates) == 1:
        return candidates[0]
    cause = f"several columns could hold the {role}" if candidates else f"found no {role} column among"
    listed = _listed(table, candidates or range(len(table.columns)))
    raise InputError(f"{table.name}: {cause}: {listed}. Choose one with --{role} NAME or --{role} NUMBER.")
