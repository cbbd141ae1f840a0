"""A row's several labels as one text: `insult|toxic`, `[]` for none, and `?threat` where one is unknown."""

from collections.abc import Iterable, Mapping, Sequence

YES, NO, UNKNOWN = 1, 0, -1
SEPARATOR, DOUBT = "|", "?"
NO_LABELS = "[]"


def answers(label_set: str, names: Sequence[str]) -> tuple[int, ...]:
    """For each of `names`, whether the row has it. Of a row without a label nothing is known."""
    listed = set(label_set.split(SEPARATOR))
    return tuple(
        YES if it in listed else UNKNOWN if not label_set or DOUBT + it in listed else NO for it in names
    )


def label_set(names: Sequence[str], found: Sequence[int]) -> str:
    if all(answer == UNKNOWN for answer in found):
        return ""
    listed = (DOUBT * (it == UNKNOWN) + name for name, it in zip(names, found, strict=True) if it != NO)
    return SEPARATOR.join(listed) or NO_LABELS


def either(found: Iterable[int]) -> int:
    """The answer for a label that others are merged into. Without any, it is unknown."""
    given = set(found)
    return YES if YES in given else NO if given == {NO} else UNKNOWN


def renamed_set(old: str, renames: Mapping[str, str], names: Sequence[str]) -> str:
    """`renames` has every old label, and `names` the new ones."""
    found = list(zip(renames.values(), answers(old, list(renames)), strict=True))
    return label_set(names, [either(answer for to, answer in found if to == name) for name in names])
