"""A cascade: each model hands the posts of one of its labels to the next, as OLID's levels A, B and C do."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from brickbat.arrays import Floats, normalise
from brickbat.corpora.labels import named_label
from brickbat.errors import InputError
from brickbat.inference.flagging import Flagging
from brickbat.inference.model import Ensemble, checked_record, model_folder
from brickbat.inference.predictor import TrainedMember
from brickbat.markup import markdown_table
from brickbat.outputs import MODEL, write_record, writing_folder
from brickbat.stats.systems import Predictions


@dataclass(frozen=True)
class Cascade:
    levels: tuple[Ensemble, ...]
    #: For each level but the last, the label whose posts go on to the next.
    through: tuple[str, ...]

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

    @property
    def calibrated(self) -> bool:
        return all(level.calibrated for level in self.levels)

    def weights(self) -> dict[str, float]:
        numbered = enumerate(self.levels, 1)
        return {f"{n}.{name}": weight for n, level in numbered for name, weight in level.weights().items()}

    def predict(self, texts: Sequence[str]) -> Predictions:
        """A label's probability is the product along its way, and a post stops where the levels decide."""
        found, rows = [], np.arange(len(texts))
        for level, onward in zip(self.levels, (*self.through, None), strict=True):
            # A level reads only the posts that reach it. The others get the shares of its training rows.
            counts = np.array([level.about.counts.get(label, 0) for label in level.labels])
            own = Predictions(*(np.tile(it, (len(texts), 1)) for it in (counts / counts.sum(), level.priors)))
            read = level.predict([texts[row] for row in rows.tolist()])
            own.probabilities[rows], own.leaning[rows] = read.probabilities, read.leaning
            found.append(own)
            rows = rows[np.array(level.labels)[read.chosen] == onward]
        product, leaning = found[-1].probabilities, found[-1].leaning
        for level, onward, own in reversed(list(zip(self.levels, self.through, found, strict=False))):
            column = level.labels.index(onward)
            product = _branching(own.probabilities, column, product)
            # Split among the labels below, a level's verdict could be overturned. So the first gets it whole.
            leaning = _branching(own.leaning, column, leaning / leaning.max(axis=1, keepdims=True))
        return Predictions(product if self.calibrated else normalise(leaning), normalise(leaning))

    def write(self, folder: Path) -> None:
        """Into a new folder, or a draft."""
        card = [["level", "trained on", "labels", "hands on"]]
        for number, (level, onward) in enumerate(zip(self.levels, (*self.through, ""), strict=True), 1):
            level.write(folder / "levels" / str(number))
            card.append([str(number), level.about.data, ", ".join(level.labels), onward])
        page = f"# Cascade\n\n{markdown_table(card)}\nEach folder in `levels/` is a model, with its card.\n"
        (folder / "README.md").write_text(page, encoding="utf-8")
        write_record(folder / MODEL, {"core": {"through": self.through}})


def _branching(own: Floats, column: int, below: Floats) -> Floats:
    return np.hstack([np.delete(own, column, axis=1), own[:, [column]] * below])


def load_model(path: Path) -> Ensemble | Cascade:
    """Open anything that can predict."""
    folder = model_folder(path)
    if (through := checked_record(folder)["core"].get("through")) is None:
        return Ensemble.load(folder)
    levels = (Ensemble.load(folder / "levels" / str(number + 1)) for number in range(len(through) + 1))
    return Cascade(tuple(levels), tuple(through))


def cascade(*steps: str | Path, out: str | Path) -> tuple[str, ...]:
    """Save a cascade of MODEL, LABEL, MODEL and so on, and return the labels that it predicts."""
    if len(steps) < 3 or len(steps) % 2 == 0:
        raise InputError("Give models with a label between each two, as in: run-a OFF run-b TIN run-c.")
    sources = [model_folder(Path(it).expanduser()) for it in steps[::2]]
    with writing_folder(out, MODEL, [source / MODEL for source in sources]) as draft:
        levels = tuple(map(Ensemble.load, sources))
        typed = zip(steps[::2], levels, steps[1::2], strict=False)
        joined = Cascade(
            levels,
            tuple(named_label(it.labels, str(label), f"label of {name}:") for name, it, label in typed),
        )
        joined.write(draft)
    return joined.labels
