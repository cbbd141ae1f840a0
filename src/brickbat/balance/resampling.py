"""Random oversampling, undersampling and both at once, on imbalanced-learn."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from brickbat.balance.rows import Rows
from brickbat.balance.targets import grown, levelled, shrunk
from brickbat.balance.task import Task


def oversample(task: Task) -> Rows:
    return resample(task.rows, grown(task.counts, task.settings["ratio"]), task.random)


def undersample(task: Task) -> Rows:
    return resample(task.rows, shrunk(task.counts, task.settings["ratio"]), task.random)


def combi(task: Task) -> Rows:
    targets = levelled(task.originals.counts(task.classes), task.settings["size"])
    return resample(task.rows, targets, task.random)


def resample(rows: Rows, targets: Sequence[int], random: Random) -> Rows:
    """Copy or remove random rows until each class has its target count."""
    counts = rows.counts(len(targets))
    if sum(count > 0 for count in counts) < 2 or counts == list(targets):
        return rows

    import numpy as np
    from imblearn.over_sampling import RandomOverSampler
    from imblearn.under_sampling import RandomUnderSampler

    # Each sampler refuses a target on the other side of a class's count.
    for sampler, clamp in ((RandomUnderSampler, min), (RandomOverSampler, max)):
        strategy = {label: clamp(count, targets[label]) for label, count in Counter(rows.labels).items()}
        numbers, _ = sampler(sampling_strategy=strategy, random_state=random.getrandbits(32)).fit_resample(
            np.arange(len(rows)).reshape(-1, 1), np.array(rows.labels)
        )
        rows = rows.take(numbers.ravel())
    return rows
