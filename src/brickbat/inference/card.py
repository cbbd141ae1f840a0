"""What a model says of itself, and its card. Both give counts and scores, and quote no training text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from brickbat.corpora.labels import labels_text
from brickbat.inference.flagging import Flagging
from brickbat.inference.vote import Vote
from brickbat.markup import markdown_list, markdown_table, markdown_text
from brickbat.stats.estimates import Estimate

_PRECISIONS = (0.5, 0.7, 0.8, 0.9, 0.95)
_USE_AND_LIMITS = """\
## Use

```
brickbat predict THIS_FOLDER posts.csv --out predictions.csv
```

## Limits

- The model repeats the judgements, and the biases, of its training labels. Classifiers of this kind often
  flag harmless mentions of a minority, dialect, and quoted abuse, and miss abuse that is put politely.
- The scores hold for posts like the training posts. On another platform, topic or year, measure again.
- The probabilities hold where the labels are as common as in training.
- Use it to choose what a person reviews, not to sanction anyone unseen.
- It holds words of the training texts, and hashes that can confirm one. Share it as you would those texts.
"""


@dataclass(frozen=True)
class Reference:
    """The score that `evaluate` compares new rows with."""

    #: Its rows, in words.
    rows: str
    macro_f1: Estimate


@dataclass(frozen=True)
class AuditEntry:
    tables: list[list[list[str]]]
    notes: list[str]

    def sections(self) -> list[str]:
        return [
            "## HateCheck (Röttger et al. 2021)\n",
            markdown_list(self.notes),
            *map(markdown_table, self.tables),
        ]


@dataclass(frozen=True)
class About:
    data: str
    counts: dict[str, int]
    scores: dict[str, float]
    reference: Reference
    meanings: dict[str, tuple[str, ...]]
    settings: dict[str, Any]
    notes: list[str]
    #: The labels as `EnsembleClassifier.fit` got them, with their own type.
    classes: list[Any] | None = None
    hatecheck: AuditEntry | None = None


def model_card(weights: Mapping[str, float], vote: Vote, flagging: Flagging, about: About) -> str:
    def table(titles: list[str], cells: Mapping[str, Any], form: str) -> str:
        return markdown_table([titles, *([name, format(it, form)] for name, it in cells.items())])

    calibrated = "calibrated" if vote.calibration else "not calibrated"
    parts = [
        "# Offensive-language classifier\n",
        f"Trained with brickbat on {markdown_text(about.data)}.\n",
        table(["label", "training rows"], about.counts, ","),
        "## Members\n",
        table(["member", "weight"], weights, ".3f"),
        f"To decide, the vote is divided by the class priors to the power {vote.power:g}. "
        f"Its probabilities are {calibrated}.\n",
        "## Scores\n",
        table(["rows", "macro-F1"], about.scores, ".3f"),
        markdown_list(about.notes),
        *_operating_points(flagging),
        *(about.hatecheck.sections() if about.hatecheck else ()),
        "## Settings\n",
        table(["setting", "value"], about.settings, ""),
        _USE_AND_LIMITS,
    ]
    return "\n".join(filter(None, parts))


def _operating_points(flagging: Flagging) -> list[str]:
    rows = [
        [f"{target:g}", f"{threshold:.3f}", *(f"{share:.1%}" for share in delivered)]
        for target, threshold, *delivered in flagging.points.get(flagging.harmful, ())
        if target in _PRECISIONS
    ]
    if not rows:
        return []
    return [
        "## Flagging\n",
        markdown_text(f"For {labels_text(flagging.harmful)}, measured {flagging.basis}.") + "\n",
        markdown_table([["--min-precision", "threshold", "precision", "recall", "posts flagged"], *rows]),
    ]
