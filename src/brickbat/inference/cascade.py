"""A cascade: each model hands the posts of one of its labels to the next, as OLID's levels A, B and C do."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from brickbat.arrays import Floats, Hashes, normalise
from brickbat.errors import InputError
from brickbat.inference.card import About, flagging_sections
from brickbat.inference.flagging import FLAGGING, Flagging
from brickbat.inference.model import CARD, Ensemble, checked_record, model_folder
from brickbat.inference.predictor import TrainedMember
from brickbat.markup import markdown_table
from brickbat.outputs import MODEL, listed_files, read_record, write_record
from brickbat.stats.systems import Predictions


@dataclass(frozen=True)
class Cascade:
    levels: tuple[Ensemble, ...]
    #: For each level but the last, the label whose posts go on to the next.
    through: tuple[str, ...]
    #: The labels at which a post can stop.
    labels: tuple[str, ...]
    about: About
    flagging: Flagging
    exclusive = True

    @classmethod
    def of(cls, levels: tuple[Ensemble, ...], through: tuple[str, ...]) -> "Cascade":
        steps = list(zip(levels, (*through, None), strict=True))
        labels = tuple(label for level, onward in steps for label in level.labels if label != onward)
        if twice := [label for label in labels if labels.count(label) > 1]:
            raise InputError(
                f'Two levels of the cascade end in the label "{twice[0]}". Train one with other label names.'
            )
        if several := [level.about.data for level in levels if not level.exclusive]:
            raise InputError(
                f"The model of {several[0]} gives a post several labels, and a cascade needs one."
            )
        counts, reaching = dict[str, int](), float(sum(levels[0].about.counts.values()))
        for level, onward in steps:
            rows = dict(zip(level.labels, reaching * _shares(level), strict=True))
            reaching = rows.pop(onward or "", 0)
            counts |= {label: round(it) for label, it in rows.items()}
        meanings = {label: it for level in levels for label, it in level.about.meanings.items()}
        about = replace(
            levels[0].about,
            counts=counts,
            scores={},
            reference=None,
            meanings=meanings,
            classes=None,
            audits={},
        )
        plain = cls(levels, through, labels, about, Flagging())
        return replace(plain, flagging=plain._first_flagging())

    def below(self, label: str) -> tuple[str, ...]:
        """The labels at which the posts of a level's label end."""
        if label in self.labels:
            return (label,)
        return self.labels[sum(len(it.labels) - 1 for it in self.levels[: self.through.index(label) + 1]) :]

    def _first_flagging(self) -> Flagging:
        """The labels below one of the first level's add up to its probability, so its thresholds hold."""
        first = self.levels[0].flagging

        def ends(labels: Sequence[str]) -> tuple[str, ...]:
            found = {end for label in labels for end in self.below(label)}
            return tuple(label for label in self.labels if label in found)

        points = {ends(labels): it for labels, it in first.points.items() if self.calibrated}
        return Flagging(self.labels, ends(first.harmful), points, first.basis)

    @property
    def seen(self) -> Hashes | None:
        hashes = [level.seen for level in self.levels if level.seen is not None]
        return np.concatenate(hashes) if len(hashes) == len(self.levels) else None

    @property
    def members(self) -> tuple[TrainedMember, ...]:
        return tuple(member for level in self.levels for member in level.members)

    @property
    def calibrated(self) -> bool:
        return all(level.calibrated for level in self.levels)

    def weights(self) -> dict[str, float]:
        numbered = enumerate(self.levels, 1)
        return {f"{n}.{name}": weight for n, level in numbered for name, weight in level.weights().items()}

    def predict(self, texts: Sequence[str], advance: Callable[[float], object] = float) -> Predictions:
        return self.follow(texts, lambda at, own: self.levels[at].predict(own, float if at else advance))

    def follow(self, texts: Sequence[str], predict: Callable[[int, list[str]], Predictions]) -> Predictions:
        """A label's probability is the product along its way, and a post stops where the levels decide."""
        found, rows = [], np.arange(len(texts))
        for at, (level, onward) in enumerate(zip(self.levels, (*self.through, None), strict=True)):
            # A level reads only the posts that reach it. The others get the shares of its training rows.
            own = Predictions(
                np.tile(_shares(level), (len(texts), 1)), np.tile(level.priors, (len(texts), 1))
            )
            read = predict(at, [texts[row] for row in rows.tolist()])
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

    def card(self) -> bytes:
        steps = enumerate(zip(self.levels, (*self.through, ""), strict=True), 1)
        rows = ([str(number), it.about.data, ", ".join(it.labels), onward] for number, (it, onward) in steps)
        table = markdown_table([["level", "trained on", "labels", "hands on"], *rows])
        parts = ["# Cascade\n", table, "Each folder in `levels/` is a model, with its card.\n"]
        return "\n".join([*parts, *flagging_sections(self.flagging), *self.about.audit_sections()]).encode()

    def write(self, folder: Path) -> None:
        """Into a new folder, or a draft."""
        for number, level in enumerate(self.levels, 1):
            level.write(folder / "levels" / str(number))
        self.flagging.save(folder)
        (folder / CARD).write_bytes(self.card())
        write_record(folder / MODEL, {"core": {"through": self.through}, "about": asdict(self.about)})


Model = Ensemble | Cascade


def _shares(level: Ensemble) -> Floats:
    return normalise(np.array([level.about.counts.get(label, 0) for label in level.labels]))


def _branching(own: Floats, column: int, below: Floats) -> Floats:
    return np.hstack([np.delete(own, column, axis=1), own[:, [column]] * below])


def load_model(path: Path) -> Model:
    """Open anything that can predict."""
    folder = model_folder(path)
    if (through := (read_record(folder / MODEL) or {"core": {}})["core"].get("through")) is None:
        return Ensemble.load(folder)
    record = checked_record(folder)
    levels = (Ensemble.load(folder / "levels" / str(number + 1)) for number in range(len(through) + 1))
    joined = Cascade.of(tuple(levels), tuple(through))
    joined = replace(joined, flagging=Flagging.load(folder)) if FLAGGING in listed_files(record) else joined
    return replace(joined, about=About.read(asdict(joined.about) | record.get("about", {})))
