"""Copying, removing and borrowing rows (Zhang et al., sections 3.1.1 and 4), on imbalanced-learn."""

from collections.abc import Sequence
from random import Random

from brickbat.balance.rebalancing import Assignment, grown, levelled, shrunk
from brickbat.corpora.targets import Examples


def oversample(assignment: Assignment) -> Examples:
    return resample(
        assignment.rows, grown(assignment.counts, assignment.settings["ratio"]), assignment.random
    )


def undersample(assignment: Assignment) -> Examples:
    return resample(
        assignment.rows, shrunk(assignment.counts, assignment.settings["ratio"]), assignment.random
    )


def combi(assignment: Assignment) -> Examples:
    targets = levelled(assignment.originals.targets.counts(), assignment.settings["size"])
    return resample(assignment.rows, targets, assignment.random)


def resample(rows: Examples, targets: Sequence[int], random: Random) -> Examples:
    """Copy or remove random rows until each class has its target count."""
    counts = rows.targets.counts()
    if sum(count > 0 for count in counts) < 2 or counts == list(targets):
        return rows

    import numpy as np
    from imblearn.over_sampling import RandomOverSampler
    from imblearn.under_sampling import RandomUnderSampler

    # Each sampler refuses a target on the other side of a class's count.
    for sampler, clamp in ((RandomUnderSampler, min), (RandomOverSampler, max)):
        strategy = {
            label: clamp(count, targets[label]) for label, count in enumerate(rows.targets.counts()) if count
        }
        numbers, _ = sampler(sampling_strategy=strategy, random_state=random.getrandbits(32)).fit_resample(
            np.arange(len(rows)).reshape(-1, 1), rows.targets.numbers
        )
        rows = rows.take(numbers.ravel())
    return rows


def fill_from_external(assignment: Assignment) -> Examples:
    rows, targets = assignment.rows, assignment.counts
    for label, wanted in assignment.wanted().items():
        offered = assignment.external.of_class(label) if assignment.external else []
        taken = assignment.random.sample(offered, min(wanted, len(offered)))
        rows = rows.plus(taken, label)
        targets[label] += wanted
        assignment.tally["taken from the extra corpora"] += len(taken)
        assignment.tally["copied, for lack of extra rows"] += wanted - len(taken)
    return resample(rows, targets, assignment.random)
