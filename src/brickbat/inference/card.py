"""What a model says of itself, and its card. Both give counts and scores, and quote no training text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from brickbat.corpora.labels import labels_text
from brickbat.inference.flagging import PRECISION, RECALL, SHARE, Flagging
from brickbat.inference.vote import Vote
from brickbat.markup import markdown_list, markdown_table, markdown_text
from brickbat.stats.estimates import Estimate

_SHOWN = {PRECISION: (0.5, 0.7, 0.8, 0.9, 0.95), RECALL: (0.5, 0.8, 0.9, 0.95), SHARE: (0.01, 0.05, 0.1)}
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
    title: str = "HateCheck (Röttger et al. 2021)"

    def sections(self) -> list[str]:
        return [
            f"## {markdown_text(self.title)}\n",
            markdown_list(self.notes),
            *map(markdown_table, self.tables),
        ]


@dataclass(frozen=True)
class About:
    data: str
    counts: dict[str, int]
    scores: dict[str, float]
    #: A cascade has none.
    reference: Reference | None
    meanings: dict[str, tuple[str, ...]]
    settings: dict[str, Any]
    notes: list[str]
    #: The labels as `EnsembleClassifier.fit` got them, with their own type.
    classes: list[Any] | None = None
    #: Each label's share of the training rows, where a post can have several.
    shares: dict[str, float] = field(default_factory=dict)
    #: By suite.
    audits: dict[str, AuditEntry] = field(default_factory=dict)

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> "About":
        # Formats 1 and 2 have room for one audit.
        audits = {"hatecheck": stored["hatecheck"]} if stored.get("hatecheck") else {}
        return msgspec.convert({"audits": audits, **stored}, cls)

    def audit_sections(self) -> list[str]:
        return [section for entry in self.audits.values() for section in entry.sections()]


def model_card(weights: Mapping[str, float], vote: Vote, flagging: Flagging, about: About) -> str:
    def table(titles: list[str], cells: Mapping[str, Any], form: str) -> str:
        return markdown_table([titles, *([name, format(it, form)] for name, it in cells.items())])

    calibrated = "calibrated" if vote.calibrated else "not calibrated"
    deciding = f"To decide, the vote is divided by the class priors to the power {vote.power:g}."
    deciding = (
        "A post can have several labels, and each has its own threshold." if vote.per_label else deciding
    )
    parts = [
        "# Offensive-language classifier\n",
        f"Trained with brickbat on {markdown_text(about.data)}.\n",
        table(["label", "training rows"], about.counts, ","),
        "## Members\n",
        table(["member", "weight"], weights, ".3f"),
        f"{deciding} Its probabilities are {calibrated}.\n",
        "## Scores\n",
        table(["rows", "macro-F1"], about.scores, ".3f"),
        markdown_list(about.notes),
        *flagging_sections(flagging),
        *about.audit_sections(),
        "## Settings\n",
        table(["setting", "value"], about.settings, ""),
        _USE_AND_LIMITS,
    ]
    return "\n".join(filter(None, parts))


def flagging_sections(flagging: Flagging) -> list[str]:
    rows = [
        [f"--{aim} {target:g}", f"{threshold:.3f}", *(f"{share:.1%}" for share in delivered)]
        for aim, points in flagging.points.get(flagging.harmful, {}).items()
        for target, threshold, *delivered in points
        if target in _SHOWN[aim]
    ]
    if not rows:
        return []
    return [
        "## Flagging\n",
        markdown_text(f"For {labels_text(flagging.harmful)}, measured {flagging.basis}.") + "\n",
        markdown_table([["ask for", "threshold", "precision", "recall", "posts flagged"], *rows]),
    ]
