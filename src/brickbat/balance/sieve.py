"""Deciding which generated texts join the training rows."""

from brickbat.balance.rows import Rows
from brickbat.balance.task import Task
from brickbat.text.keys import duplicate_keys


class Sieve:
    """Collects new texts until each class has enough, and counts what it drops."""

    def __init__(self, task: Task) -> None:
        self.missing = task.wanted()
        self._task = task
        self._known = set(duplicate_keys(task.rows.texts)) if self.missing else set()
        self._kept: dict[int, list[str]] = {label: [] for label in self.missing}

    def drop(self, reason: str) -> None:
        self._task.tally[f"dropped, {reason}"] += 1

    def offer(self, text: str, original: str, label: int) -> None:
        key, original_key = duplicate_keys([text, original])
        if key == original_key:
            self.drop("unchanged")
        elif key in self._task.forbidden:
            self.drop("matches a held-out or test row")
        elif key in self._known:
            self.drop("repeats another row")
        else:
            self._known.add(key)
            self._kept[label].append(text)
            self.missing[label] -= 1

    def finish(self) -> Rows:
        self._task.tally["short of the target"] = sum(self.missing.values())
        rows = self._task.rows
        for label, texts in self._kept.items():
            rows = rows.plus(texts, label)
        return rows
