"""A cascade: each model hands the posts of one of its labels to the next, as OLID's levels A, B and C do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from brickbat.arrays import Floats, normalise
from brickbat.ensemble.flagging import Flagging
from brickbat.ensemble.harm import named_label
from brickbat.ensemble.model import MARKER, Ensemble, model_folder, model_record, read_model_record
from brickbat.errors import InputError
from brickbat.folders import check_output, writing
from brickbat.markup import markdown_table
from brickbat.models.trained import TrainedMember
from brickbat.storage import write_json


@dataclass(frozen=True)
class Cascade:
    levels: tuple[Ensemble, ...]
    #: For each level but the last, the label whose posts go on to the next.
    through: tuple[str, ...]
    about: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if twice := [label for label in self.labels if self.labels.count(label) > 1]:
            raise InputError(
                f'Two levels of the cascade end in the label "{twice[0]}". Train one with other label names.'
            )

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels at which a post can stop."""
        steps = zip(self.levels, (*self.through, None), strict=True)
        return tuple(label for level, onward in steps for label in level.labels if label != onward)

    @property
    def members(self) -> tuple[TrainedMember, ...]:
        return tuple(member for level in self.levels for member in level.members)

    @property
    def flagging(self) -> Flagging:
        raise InputError("--min-precision: a cascade has no thresholds. Name a folder in its levels/.")

    def weights(self) -> dict[str, float]:
        numbered = enumerate(self.levels, 1)
        return {f"{n}.{name}": weight for n, level in numbered for name, weight in level.weights().items()}

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        """The largest probability is that of the label at which the levels' own decisions stop.

        A plain product would split a level's verdict among the labels below it, and could overturn it. So
        the likeliest of those gets its whole probability, the others their share of that, and rows sum to 1.
        """
        found, rows = [], np.arange(len(texts))
        for level, onward in zip(self.levels, (*self.through, None), strict=True):
            # A level reads only the posts that reach it. The others get the shares of its training rows.
            probabilities = np.tile(level.priors, (len(texts), 1))
            probabilities[rows] = level.predict_proba([texts[row] for row in rows.tolist()])
            found.append(probabilities)
            rows = rows[np.array(level.labels)[probabilities[rows].argmax(axis=1)] == onward]
        below = found[-1]
        for level, onward, own in reversed(list(zip(self.levels, self.through, found, strict=False))):
            column = level.labels.index(onward)
            shares = below / below.max(axis=1, keepdims=True)
            below = np.hstack([np.delete(own, column, axis=1), own[:, [column]] * shares])
        return normalise(below)

    def save(self, folder: Path) -> None:
        card = [["level", "trained on", "labels", "hands on"]]
        with writing(folder, MARKER) as draft:
            for number, (level, onward) in enumerate(zip(self.levels, (*self.through, ""), strict=True), 1):
                level.save(draft / "levels" / str(number))
                card.append([str(number), level.about.get("data", ""), ", ".join(level.labels), onward])
            write_json(draft / MARKER, model_record(2, {"through": self.through}, self.about))
            page = (
                f"# Cascade\n\n{markdown_table(card)}\nEach folder in `levels/` is a model, with its card.\n"
            )
            (draft / "README.md").write_text(page, encoding="utf-8")


def load_model(path: Path) -> Ensemble | Cascade:
    """Open anything that can predict."""
    folder = model_folder(path)
    stored = read_model_record(folder)
    if (through := stored["core"].get("through")) is None:
        return Ensemble.load(folder)
    levels = (Ensemble.load(folder / "levels" / str(number + 1)) for number in range(len(through) + 1))
    return Cascade(tuple(levels), tuple(through), stored["about"])


def cascade(*steps: str | Path, out: str | Path) -> tuple[str, ...]:
    """Save a cascade of MODEL, LABEL, MODEL and so on, and return the labels that it predicts."""
    if len(steps) < 3 or len(steps) % 2 == 0:
        raise InputError("Give models with a label between each two, as in: run-a OFF run-b TIN run-c.")
    folder, sources = Path(out).expanduser(), [model_folder(Path(it).expanduser()) for it in steps[::2]]
    check_output(folder, MARKER)
    if any(folder.resolve() in (it.resolve(), *it.resolve().parents) for it in sources):
        raise InputError(f"{folder}: the cascade would replace one of its own models. Name another folder.")
    levels = tuple(map(Ensemble.load, sources))
    through = tuple(
        named_label(level.labels, str(typed), f"label of {source}:")
        for source, level, typed in zip(steps[::2], levels, steps[1::2], strict=False)
    )
    (joined := Cascade(levels, through)).save(folder)
    return joined.labels
