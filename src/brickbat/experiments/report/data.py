"""What the page says about the rows: the data check's findings, and a sample of the mistakes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from brickbat.data_sources import findings
from brickbat.data_sources.findings import Audited, Finding
from brickbat.experiments.mistakes import Mistake
from brickbat.experiments.task import Task

_SAMPLE = 12


def data_findings(task: Task) -> list[Finding]:
    """On the rows that the run used. Those that it left out are counted in its notes."""
    training = Audited(task.corpus)
    vars(training)["keys"] = task.keys  # Fills the cached property: the keys are the check's main cost.
    found = [
        *findings.class_sizes(task.corpus, folds=1),
        *findings.long_texts(task.corpus),
        *findings.duplicates(training),
    ]
    if task.test:
        found += [*findings.blank_rows(task.test, "scored all the same"), *findings.long_texts(task.test)]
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
