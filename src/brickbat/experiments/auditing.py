"""A saved model on HateCheck: what it catches, whom it wrongs, and the entry in its card."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from brickbat.ensemble.harm import chosen_labels, labels_text
from brickbat.ensemble.model import Ensemble
from brickbat.ensemble.operating_points import Booleans
from brickbat.ensemble.prediction import predict_texts
from brickbat.experiments.estimates import Estimate, rate, rate_text
from brickbat.experiments.hatecheck import COUNTER_SPEECH, FUNCTIONS, MENTIONS, Cases, read_cases
from brickbat.markup import Grid
from brickbat.progress import log


@dataclass(frozen=True)
class Rates:
    """Over all the cases, or those of one target group. A rate without cases is None."""

    accuracy: Estimate | None
    hate_caught: Estimate | None
    false_alarms: Estimate | None
    false_alarms_on_mentions: Estimate | None
    false_alarms_on_counter_speech: Estimate | None

    @classmethod
    def of(cls, cases: Cases, flagged: Booleans, among: Booleans) -> "Rates":
        kinds = (np.isin(cases.functions, functions) for functions in (MENTIONS, COUNTER_SPEECH))
        return cls(
            rate((flagged == cases.hateful)[among]),
            *(rate(flagged[among & kind]) for kind in (cases.hateful, ~cases.hateful, *kinds)),
        )

    def cells(self) -> list[str]:
        mentions, counter_speech = self.false_alarms_on_mentions, self.false_alarms_on_counter_speech
        return [rate_text(it) for it in (self.accuracy, self.hate_caught, mentions, counter_speech)]


@dataclass(frozen=True)
class Audit:
    #: The model's labels that counted as "hateful".
    labels: tuple[str, ...]
    overall: Rates
    #: Accuracy, by HateCheck's name for the function.
    functions: dict[str, Estimate]
    groups: dict[str, Rates]
    notes: tuple[str, ...]

    def tables(self) -> list[Grid]:
        functions = (
            [name, FUNCTIONS.get(name, ""), f"{it.rows:,}", rate_text(it)]
            for name, it in self.functions.items()
        )
        groups = ([name, *it.cells()] for name, it in {**self.groups, "all cases": self.overall}.items())
        header = ["target", "accuracy", "hate caught", "harmless mentions flagged", "counter-speech flagged"]
        return [[["function", "tests", "cases", "accuracy"], *functions], [header, *groups]]


def audit(model: str | Path, flag: str | Sequence[str] = ()) -> Audit:
    """Run HateCheck and add the result to the model's card. `flag` names the labels that mean hateful."""
    cases, folder = read_cases(), Path(model).expanduser()
    ensemble = Ensemble.load(folder)
    hate = [label for label, meanings in ensemble.about["meanings"].items() if "hate" in meanings]
    labels = chosen_labels(ensemble.labels, flag, hate or ensemble.flagging.harmful)
    predicted = predict_texts(ensemble, cases.texts).argmax(axis=1)
    flagged = np.isin(predicted, [ensemble.labels.index(label) for label in labels])
    functions = {
        name: accuracy
        for name in dict.fromkeys(cases.functions.tolist())
        if (accuracy := rate((flagged == cases.hateful)[cases.functions == name]))
    }
    groups = [name for name in dict.fromkeys(cases.groups.tolist()) if name]
    result = Audit(
        labels,
        Rates.of(cases, flagged, np.ones_like(flagged)),
        functions,
        {name: Rates.of(cases, flagged, cases.groups == name) for name in groups},
        tuple(_notes(ensemble, labels, labels == tuple(hate))),
    )
    try:
        ensemble.add_to_card(folder, {"hatecheck": {"tables": result.tables(), "notes": result.notes}})
    except OSError as error:
        log.warning(f"{folder}: the result is not in the card, which cannot be written ({error.strerror}).")
    return result


def _notes(ensemble: Ensemble, labels: Sequence[str], means_hate: bool) -> Iterator[str]:
    settings = ensemble.about["settings"]
    yield f'A prediction of {labels_text(labels)} counts as "hateful".'
    yield "Functions that end in _h hold hateful cases, and those in _nh do not."
    yield "Brackets give 95% intervals, which are too narrow where cases share a template."
    if not means_hate:
        yield (
            "HateCheck tests for hate. A model of offence in general fails profanity_nh and the target "
            "functions by design, but not the mentions of a group or the counter-speech."
        )
    if settings["language"] != "en":
        yield f"The cases are in English, and this model's language is {settings['language']}."
    if any(name.startswith("hatecheck") for name in (ensemble.about["data"], *settings.get("extra", ()))):
        yield "The model was trained on HateCheck, so these figures are optimistic."
