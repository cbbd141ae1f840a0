"""Which of a model's labels a moderator wants flagged."""

import re
from collections.abc import Mapping, Sequence

from brickbat.data_sources.labels import label_key
from brickbat.errors import InputError, unknown_name

_HARMLESS_NAME = re.compile(
    r"not|none|neither|normal|neutral|clean|harmless|ok|no[nt]?[-_ ]?(off|hat|tox|abus|sexis).*"
)


def harmful_labels(
    labels: Sequence[str], meanings: Mapping[str, Sequence[str]], bland: int
) -> tuple[str, ...]:
    """By the catalogue's meanings, else all but those with a harmless name, else all but bland text's class.

    It is empty where every class is offensive, since flagging them all would say nothing.
    """
    harmful = [label for label in labels if "offensive" in meanings.get(label, ())]
    if harmful:
        return tuple(harmful) if len(harmful) < len(labels) else ()
    harmful = [label for label in labels if not _HARMLESS_NAME.fullmatch(label_key(label))]
    if 0 < len(harmful) < len(labels):
        return tuple(harmful)
    return tuple(label for number, label in enumerate(labels) if number != bland)


def named_label(labels: Sequence[str], name: str, what: str) -> str:
    """The model's spelling of a label that a user typed."""
    spellings = {label_key(label): label for label in labels}
    if name not in labels and label_key(name) not in spellings:
        raise unknown_name(what, name, labels)
    return name if name in labels else spellings[label_key(name)]


def chosen_labels(labels: Sequence[str], asked: str | Sequence[str], usual: Sequence[str]) -> tuple[str, ...]:
    """The labels of `--flag`, in the model's spelling and order, or else the `usual` ones."""
    names = [asked] if isinstance(asked, str) else map(str, asked)
    chosen = {named_label(labels, name, "label for --flag") for name in names}
    if not (chosen or usual):
        raise InputError(
            f"None of this model's labels ({', '.join(labels)}) is harmless. "
            "Name the one to flag with --flag LABEL."
        )
    if len(chosen) == len(labels):
        raise InputError("--flag names every label, which would flag every post. Leave one out.")
    return tuple(label for label in labels if label in (chosen or usual))


def labels_text(labels: Sequence[str]) -> str:
    return " or ".join(labels) if len(labels) <= 4 else f"{', '.join(labels[:3])} or {len(labels) - 3} others"
