"""Which labels are harmless, and which a moderator wants flagged. Neither is ever guessed from the posts."""

import re
from collections.abc import Collection, Sequence

from brickbat.corpora.corpus import Corpus
from brickbat.corpora.labels import label_key, named_label
from brickbat.errors import InputError

_HARMLESS_NAME = re.compile(
    r"not?|none|false|neither|normal|clean|harmless|benign|safe|ok|okay|fine|acceptable|appropriate|inoffensive"
    r"|no[nt]?[-_ ]?(off|hof|hat|tox|abus|sexis|racis|misog|insult|harm|aggress|(cyber)?bully|profan|spam).*"
)


def has_harmless_name(label: str) -> bool:
    return bool(_HARMLESS_NAME.fullmatch(label_key(label)))


def harmless_labels(corpus: Corpus, asked: str | Sequence[str] = ()) -> tuple[str, ...]:
    """Those that the user names, else the catalogue's, else those with a usual name. There may be none."""
    labels = list(corpus.counts())
    keys = set(map(label_key, labels))
    # Among more numbers, 0 is hate in some corpora. Among sentiments, neutral is not alone harmless.
    usual = {"0"} if keys == {"0", "1"} else set() if keys & {"positive", "pos", "+"} else {"neutral"}

    def is_harmless(label: str) -> bool:
        if meanings := corpus.meanings.get(label):
            return any(it == "harmless" or it.startswith("not-") for it in meanings)
        return label_key(label) in usual or has_harmless_name(label)

    if names := [asked] if isinstance(asked, str) else list(asked):
        found = {named_label(labels, str(name), "label for --harmless") for name in names}
        if len(found) == len(labels):
            raise InputError("--harmless names every label. Leave out the ones to catch.")
    else:
        found = set(filter(is_harmless, labels))
    return tuple(label for label in labels if label in found and len(found) < len(labels))


def harmful_labels(corpus: Corpus, harmless: Collection[str]) -> tuple[str, ...]:
    """The others, or of those the ones that the catalogue calls offensive. None if no class is harmless."""
    others = [label for label in corpus.counts() if (harmless or corpus.names) and label not in harmless]
    return tuple([label for label in others if "offensive" in corpus.meanings.get(label, ())] or others)


def chosen_labels(
    labels: Sequence[str], asked: str | Sequence[str], usual: Sequence[str], exclusive: bool = True
) -> tuple[str, ...]:
    """The labels of `--flag`, in the model's spelling and order, or else the `usual` ones."""
    names = [asked] if isinstance(asked, str) else map(str, asked)
    chosen = {named_label(labels, name, "label for --flag") for name in names}
    if not (chosen or usual):
        raise InputError(
            f"None of this model's labels ({', '.join(labels)}) is known to be harmless. "
            "Name the one to flag with --flag LABEL."
        )
    if exclusive and len(chosen) == len(labels):
        raise InputError("--flag names every label, which would flag every post. Leave one out.")
    return tuple(label for label in labels if label in (chosen or usual))
