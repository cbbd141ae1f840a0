"""Putting the page together."""

import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from brickbat.corpora.check import Finding, blank_rows, class_sizes, duplicates, long_texts
from brickbat.corpora.labels import labels_text
from brickbat.evaluation.mistakes import DOUBTFUL_FROM, Mistake
from brickbat.inference.flagging import Flagging
from brickbat.markup import Bold
from brickbat.notes import MethodNote, Note, caveats
from brickbat.report.classes import class_curves, confusions, flag_tables
from brickbat.report.methods import methods
from brickbat.report.scores import Verdict, score_chart, weight_bars
from brickbat.stats import tables
from brickbat.stats.breakdown import labels_grid, slices_grid
from brickbat.stats.estimates import rate_text
from brickbat.stats.systems import Comparison
from brickbat.training.cross_validation import CrossValidation
from brickbat.training.findings import Breakdown
from brickbat.training.task import Task

# Control characters, which HTML forbids, and halves of characters, which UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("brickbat.report"),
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
        "labels_grid": labels_grid,
        "slices_grid": slices_grid,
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
    parts: Mapping[str, Breakdown],
    notes: Sequence[Note],
    texts: bool,
) -> None:
    task, ensemble = run.task, comparison.systems[-1]
    sections: dict[str, Any] = {
        "verdict": Verdict.of(run, comparison),
        "parts": list(parts.values()),
        "caveats": caveats(notes),
        "method_notes": [note for note in notes if isinstance(note, MethodNote)],
        "scores": score_chart(comparison),
        "weights": weight_bars(run, ensemble),
        "systems_grid": tables.systems_grid(comparison),
        "pairs_grid": tables.pairs_grid(comparison),
        "confusions": confusions(task, ensemble),
        "curves": class_curves(task, ensemble, parts["oof"].labels),
        "flag_tables": flag_tables(task, ensemble, flagging),
        "findings": data_findings(task),
        "notes": notes,
        "mistakes": sample_mistakes(mistakes),
        "doubtful_from": DOUBTFUL_FROM,
        "methods": methods(run),
    }
    page = _TEMPLATES.get_template("page.jinja").render(
        run=run, task=task, flagging=flagging, texts=texts, version=version("brickbat"), **sections
    )
    (folder / "report.html").write_text(_UNPRINTABLE.sub("\ufffd", page), encoding="utf-8")


_SAMPLE = 12


def data_findings(task: Task) -> list[Finding]:
    """On the rows that the run used. Those that it left out are counted in its notes."""
    found = [*class_sizes(task.corpus, folds=1), *long_texts(task.corpus), *duplicates(task.corpus)]
    if task.test:
        found += [*blank_rows(task.test, "scored all the same"), *long_texts(task.test)]
    return sorted(found, key=lambda it: it.level != "warning")


@dataclass(frozen=True)
class Sample:
    total: int
    shown: list[Mistake]


def sample_mistakes(mistakes: Sequence[Mistake]) -> dict[str, Sample]:
    return {
        "doubtful": _sample([it for it in mistakes if it.likely_wrong_label]),
        "others": _sample([it for it in mistakes if not it.likely_wrong_label]),
    }


def _sample(mistakes: Sequence[Mistake]) -> Sample:
    """The labels take turns, or one direction of error would fill the list."""
    earlier: Counter[str] = Counter()
    turns = []
    for mistake in mistakes:
        turns.append(earlier[mistake.label])
        earlier[mistake.label] += 1
    chosen = sorted(range(len(mistakes)), key=turns.__getitem__)[:_SAMPLE]
    return Sample(len(mistakes), [mistakes[at] for at in sorted(chosen)])
