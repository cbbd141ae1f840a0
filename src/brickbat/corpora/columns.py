"""Which column holds the text, the label and the id: as asked, else by name, else by content."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from statistics import fmean

from brickbat.corpora.labels import label_key
from brickbat.errors import InputError
from brickbat.tables import names
from brickbat.tables.cells import as_number, shown
from brickbat.tables.options import ReadOptions
from brickbat.tables.table import Table

_WORD = re.compile(r"[^\W\d_]{2,}")
_CODE = re.compile(r"[\w.-]*\d[\w.-]*")
_NESTED_LABEL = re.compile("labels?|class|choices")
_NOT_FINAL = re.compile("predict|draft")


def with_nested_columns(table: Table, options: ReadOptions, labelled: bool) -> Table:
    """With the nested fields that are asked for, and those that name a role which no column has."""
    asked = [it for it in (*options.columns(), *options.where) if not _matching(table, it)]
    paths = {it: tuple(re.findall(r"[^.\[\]*]+", it)) for it in asked}
    flat = [it for it in range(len(table.columns)) if not table.holds_objects(it)]
    if not options.text and not any(names.is_text_name(table.columns[it]) for it in flat):
        paths |= {".".join(it): it for it in table.nested_fields(False) if names.is_text_name(it[-1])}
    if labelled and not options.label and not _by_name(table, names.LABEL[:2], flat):
        paths |= {
            ".".join(it): it
            for it in table.nested_fields(True)
            if _NESTED_LABEL.fullmatch(names.name_key(it[-1]))
            and not _NOT_FINAL.search(names.name_key(it[0]))
        }
    return table.with_fields(paths)


def text_column(table: Table, options: ReadOptions) -> int:
    if (asked := asked_column(table, "text", options)) is not None:
        return asked
    return _only(table, "text", _text_candidates(table, options), options)


def label_columns(table: Table, options: ReadOptions) -> list[int]:
    """The 0/1 columns of `--label a,b,c` that this file has. Empty where it names one column, or none."""
    return (
        listed_columns(table, options.label or (), "label", options) if _names_several(table, options) else []
    )


def listed_columns(table: Table, wanted: str | Sequence[str], option: str, options: ReadOptions) -> list[int]:
    """Columns in a list, or joined by commas. A column's own name may hold one."""
    given = [wanted] if isinstance(wanted, str) else map(str, wanted)
    names = [
        name for it in given for name in ([it] if _matching(table, it) else it.split(",")) if name.strip()
    ]
    found = (named_column(table, name.strip(), option, options) for name in names)
    return list(dict.fromkeys(column for column in found if column is not None))


def _names_several(table: Table, options: ReadOptions) -> bool:
    if isinstance(options.label, str):
        return "," in options.label and not _matching(table, options.label)
    return isinstance(options.label, Sequence)


def label_column(table: Table, options: ReadOptions) -> int:
    if (found := find_label_column(table, options)) is not None:
        return found
    free = _free_columns(table, options)
    if predicted := _by_name(table, [names.PREDICTION], free):
        name = table.columns[predicted[0]]
        raise InputError(
            f"{table.name}: has no labels. {shown(name)} holds a model's answers, which are not the truth. "
            f"To use them all the same, add {options.typed('label', name)}"
        )
    cause = f"{table.name}: has no labels: found no label column among"
    raise _choice(
        cause, table, "label", range(len(table.columns)), _categorical_columns(table, options, free), options
    )


def find_label_column(table: Table, options: ReadOptions, known: Sequence[str] = ()) -> int | None:
    """None where no column surely holds labels. A column with `known` labels wins over its rivals."""
    if (asked := asked_column(table, "label", options)) is not None:
        return asked
    keys = {it: names.name_key(table.columns[it]) for it in _free_columns(table, options)}
    free = [it for it, key in keys.items() if not names.MODEL_OUTPUT.fullmatch(key)]
    if len(free) < len(keys):
        free = [it for it in free if keys[it] != "flagged"]
    nested = [it for it in free if _NESTED_LABEL.fullmatch(names.name_key(table.columns[it].split(".")[-1]))]
    surest = _by_name(table, names.LABEL[:2], free) or nested
    named = surest or _by_name(table, names.LABEL, free)
    candidates = named or _categorical_columns(table, options, free)
    if known and len(named) != 1:
        wanted = set(map(label_key, known))
        candidates = [it for it in candidates if wanted & set(map(label_key, table.values(it)))] or surest
    elif not named and len(candidates) == 1 and not _reads_as_labels(table, options, candidates[0]):
        return None
    return _only(table, "label", candidates, options) if candidates else None


def _reads_as_labels(table: Table, options: ReadOptions, column: int) -> bool:
    """Beside the text and the id alone, recurring values are labels. Among more columns they need a sign."""
    others = set(_free_columns(table, options)) - {column, id_column(table, options)}
    alone = len(others) <= (asked_column(table, "text", options) is None)
    return alone or _has_label_word(table, column) or set(table.values(column)) == {"0", "1"}


def _has_label_word(table: Table, column: int) -> bool:
    keys = map(label_key, set(table.values(column)))
    return any(names.LABEL_VALUE.fullmatch(it) or names.HARM.search(it) for it in keys)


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
    return 0 if could_be and all(_CODE.fullmatch(it[:80]) for it in table.values(0)) else None


def post_column(table: Table, options: ReadOptions, text: int) -> int:
    """In a file of votes, the id that one post's rows share."""
    if (asked := asked_column(table, "id", options)) is not None:
        return asked
    rows, free = [row for row in table.sample if row[text].strip()], _free_columns(table, options)
    texts = len({row[text] for row in rows})
    for column in (it for tier in names.ID for it in _by_name(table, [tier], free)):
        ids = len({row[column] for row in rows})
        # An id that is on every row once, while the texts come again and again, numbers the votes.
        if len({(row[column], row[text]) for row in rows}) <= 1.2 * ids + 1 and (
            ids < len(rows) or texts > 0.9 * ids
        ):
            return column
    raise InputError(
        f"{table.name}: --annotator needs an id that says which post each vote is on, and no column is one. "
        f"Name it with --id or, if the same text is always the same post, add {options.typed('id', text + 1)}"
    )


def asked_column(table: Table, role: str, options: ReadOptions) -> int | None:
    """The column that the option `role` names, if it names one that this file has or must have."""
    wanted = getattr(options, role)
    if wanted is None or (role == "label" and _names_several(table, options)):
        return None
    return named_column(table, wanted, role, options)


def named_column(table: Table, wanted: str, option: str, options: ReadOptions) -> int | None:
    matches = _matching(table, wanted)
    if len(matches) > 1:
        numbers = " or ".join(str(column + 1) for column in matches)
        raise InputError(
            f"{table.name}: several columns are called {shown(wanted)}. Give --{option} {numbers}."
        )
    if not matches and option not in options.borrowed:
        guess = "".join(
            f" Did you mean {shown(it)}?" for it in get_close_matches(str(wanted), table.columns, 1)
        )
        raise InputError(
            f"{table.name}: has no column {shown(str(wanted))}.{guess} "
            f"Give --{option} the name or number of one of these: "
            f"{_listed(table, range(len(table.columns)))}."
        )
    return matches[0] if matches else None


def column_of(table: Table, name: str) -> int:
    """A column that a corpus's description promises."""
    if not (matches := _matching(table, name)):
        raise InputError(f"{table.name}: has no column {shown(str(name))}. Use the file as it was published.")
    return matches[0]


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
    asked = (options.text, *options.label_names(), options.id, options.annotator)
    taken = {column for wanted in asked if wanted for column in _matching(table, wanted)}
    return [it for it in range(len(table.columns)) if it not in taken and not table.holds_objects(it)]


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
    nested = [it for it in full if names.is_text_name(table.columns[it])]
    if named := _by_name(table, names.TEXT, full) or nested:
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
        return free if not table.has_header and _is_categorical(values) and not _prose_length(values) else []
    named = asked_column(table, "text", options) is not None
    texts = [] if named else [it for it in _text_candidates(table, options) if _is_text(table, it)]
    asked = filter(None, (options.group, options.split, options.by, *options.where))
    taken = {*texts, id_column(table, options), *(it for name in asked for it in _matching(table, name))}
    rest = [it for it in free if it not in taken and table.values(it) and not _is_bookkeeping(table, it)]
    repeating = [it for it in rest if _is_categorical(table.values(it))]
    varying = [it for it in repeating if len(set(table.values(it))) > 1]
    # In a handful of rows, labels need not repeat.
    short = [it for it in rest if len(table.sample) < 10 and max(map(len, table.values(it))) <= 20]
    # One value throughout, such as a record's type, is a label only if it looks like one.
    lone = [it for it in repeating if not table.has_header or _has_label_word(table, it)]
    return varying or lone or [it for it in short if it not in repeating]


def _is_bookkeeping(table: Table, column: int) -> bool:
    return bool(names.BOOKKEEPING.fullmatch(names.name_key(table.columns[column])))


def _is_text(table: Table, column: int) -> bool:
    return names.is_text_name(table.columns[column]) or _prose_length(table.values(column)) > 0


def _is_unique(table: Table, column: int) -> bool:
    return len(set(table.values(column))) == len(table.sample)


def _listed(table: Table, columns: Sequence[int]) -> str:
    listed = [f"{column + 1} {shown(table.columns[column])}" for column in columns[:30]]
    return ", ".join(listed + ["…"] * (len(columns) > 30))


def _only(table: Table, role: str, candidates: list[int], options: ReadOptions) -> int:
    if len(candidates) == 1:
        return candidates[0]
    cause = f"several columns could hold the {role}" if candidates else f"found no {role} column among"
    raise _choice(
        f"{table.name}: {cause}", table, role, candidates or range(len(table.columns)), candidates, options
    )


def _choice(
    cause: str, table: Table, role: str, listed: Sequence[int], likely: Sequence[int], options: ReadOptions
) -> InputError:
    name = table.columns[likely[0]] if likely else "COLUMN"
    example = likely[0] + 1 if likely and _matching(table, name) != [likely[0]] else name
    fix = "Name one"
    if role == "label" and len(likely) > 1 and all(set(table.values(it)) <= {"0", "1"} for it in likely):
        fix = (
            f"{options.typed(role, ','.join(table.columns[it] for it in likely))} learns them all. "
            "Or name one"
        )
    return InputError(f"{cause}: {_listed(table, listed)}. {fix}, as with {options.typed(role, example)}")


def find_text_column(table: Table, options: ReadOptions) -> int | None:
    """For a command that can do without the texts."""
    if (asked := asked_column(table, "text", options)) is not None:
        return asked
    return next(iter(_by_name(table, names.TEXT, _free_columns(table, options))), None)


def column_title(table: Table, column: int) -> str:
    name = table.columns[column].strip()
    return shown(name) if table.has_header and name else f"column {column + 1}"
