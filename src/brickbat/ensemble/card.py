"""The model card. It gives counts and scores, and quotes no training text."""

from collections.abc import Iterable, Mapping
from typing import Any

from brickbat.ensemble.flagging import Flagging
from brickbat.ensemble.harm import labels_text
from brickbat.markup import markdown_table, markdown_text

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
- The probabilities are shifted towards the rare classes, for the best macro-F1. They rank posts well,
  and overstate how likely a rare class is.
- Use it to choose what a person reviews, not to sanction anyone unseen.
- Its vocabularies hold words of the training texts. Share it as you would share those texts.
"""


def model_card(
    weights: Mapping[str, float], power: float, flagging: Flagging, about: Mapping[str, Any]
) -> str:
    members = [["member", "weight"], *([name, f"{weight:.3f}"] for name, weight in weights.items())]
    counts = [
        ["label", "training rows"],
        *([label, f"{rows:,}"] for label, rows in about.get("counts", {}).items()),
    ]
    scores = [
        ["rows", "macro-F1"],
        *([rows, f"{value:.3f}"] for rows, value in about.get("scores", {}).items()),
    ]
    settings = [
        ["setting", "value"],
        *([name, str(value)] for name, value in about.get("settings", {}).items()),
    ]
    parts = [
        "# Offensive-language classifier\n",
        f"Trained with brickbat on {markdown_text(about.get('data', 'unnamed data'))}.\n",
        markdown_table(counts),
        "## Members\n",
        markdown_table(members),
        f"The vote is divided by the class priors to the power {power:g}.\n",
        "## Scores\n",
        markdown_table(scores),
        _listed(about.get("notes", ())),
        *_operating_points(flagging),
        *_hatecheck(about.get("hatecheck")),
        "## Settings\n",
        markdown_table(settings),
        _USE_AND_LIMITS,
    ]
    return "\n".join(filter(None, parts))


def _listed(notes: Iterable[str]) -> str:
    return "".join(f"- {markdown_text(note)}\n" for note in notes)


def _operating_points(flagging: Flagging) -> list[str]:
    rows = [
        [
            f"{it.target:g}",
            f"{it.threshold:.3f}",
            *(f"{n:.1%}" for n in (it.precision, it.recall, it.share_flagged)),
        ]
        for it in flagging.points.get(flagging.harmful, ())
        if it.target in _PRECISIONS
    ]
    if not rows:
        return []
    return [
        "## Flagging\n",
        markdown_text(f"For {labels_text(flagging.harmful)}, measured {flagging.basis}.") + "\n",
        markdown_table([["--min-precision", "threshold", "precision", "recall", "posts flagged"], *rows]),
    ]


def _hatecheck(audit: Mapping[str, Any] | None) -> list[str]:
    if not audit:
        return []
    return [
        "## HateCheck (Röttger et al. 2021)\n",
        _listed(audit["notes"]),
        *map(markdown_table, audit["tables"]),
    ]
