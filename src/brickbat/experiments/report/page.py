"""Putting the page together."""

import re
import shlex
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from brickbat.ensemble.flagging import Flagging
from brickbat.ensemble.harm import labels_text
from brickbat.experiments import tables
from brickbat.experiments.caveats import OPTIMISTIC
from brickbat.experiments.cross_validation import CrossValidation
from brickbat.experiments.estimates import rate_text
from brickbat.experiments.mistakes import DOUBTFUL_FROM, Mistake
from brickbat.experiments.report.classes import class_curves, confusions
from brickbat.experiments.report.data import data_findings, sample_mistakes
from brickbat.experiments.report.members import score_chart, weight_bars
from brickbat.experiments.report.methods import methods
from brickbat.experiments.report.moderation import flag_tables
from brickbat.experiments.report.verdict import Verdict
from brickbat.experiments.significance import Comparison
from brickbat.markup import Bold

# Control characters, which HTML forbids, and halves of characters, which UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
# A note that limits what the scores mean belongs beside them.
_CAVEAT = re.compile(f"{OPTIMISTIC}|scores say nothing")


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("brickbat.experiments.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "f1": "{:.3f}".format,
        "signed": "{:+.3f}".format,
        "percent": "{:.0%}".format,
        "share": "{:.1%}".format,
        "thousands": "{:,.0f}".format,
        "p": lambda p: f"p={tables.p_text(p)}".replace("=<", "<"),
        "interval": tables.interval_text,
        "rate": rate_text,
        "labels": labels_text,
        "shell": shlex.quote,
    }
    environment.tests["bold"] = lambda cell: isinstance(cell, Bold)
    return environment


_TEMPLATES = _environment()


def write_report(
    folder: Path,
    run: CrossValidation,
    comparison: Comparison,
    flagging: Flagging,
    mistakes: Sequence[Mistake],
    notes: Sequence[str],
    texts: bool,
) -> None:
    task, ensemble = run.task, comparison.systems[-1]
    sections: dict[str, Any] = {
        "verdict": Verdict.of(run, comparison),
        "caveats": [note for note in notes if _CAVEAT.search(note)],
        "scores": score_chart(comparison),
        "weights": weight_bars(run, ensemble),
        "systems_grid": tables.systems_grid(comparison),
        "pairs_grid": tables.pairs_grid(comparison),
        "confusions": confusions(task, ensemble),
        "curves": class_curves(task, ensemble),
        "flag_tables": flag_tables(task, ensemble, flagging),
        "findings": data_findings(task),
        "notes": [note for note in notes if not note.startswith(tuple(f"{it}: " for it in run.counts))],
        "mistakes": sample_mistakes(mistakes),
        "doubtful_from": DOUBTFUL_FROM,
        "methods": methods(run),
    }
    page = _TEMPLATES.get_template("page.jinja").render(
        run=run, task=task, flagging=flagging, texts=texts, version=version("brickbat"), **sections
    )
    (folder / "report.html").write_text(_UNPRINTABLE.sub("\ufffd", page), encoding="utf-8")
