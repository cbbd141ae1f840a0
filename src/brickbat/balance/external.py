"""ExternalDataAug (Zhang et al., section 4): other corpora fill the minority classes."""

from brickbat.balance.resampling import resample
from brickbat.balance.rows import Rows
from brickbat.balance.task import Task


def fill_from_external(task: Task) -> Rows:
    rows, targets = task.rows, task.counts
    for label, wanted in task.wanted().items():
        offered = task.external.of_class(label) if task.external else []
        taken = task.random.sample(offered, min(wanted, len(offered)))
        rows = rows.plus(taken, label)
        targets[label] += wanted
        task.tally["taken from the extra corpora"] += len(taken)
        task.tally["copied, for lack of extra rows"] += wanted - len(taken)
    return resample(rows, targets, task.random)
