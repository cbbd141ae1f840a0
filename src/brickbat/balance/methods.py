"""The table of methods, in the order in which they are applied."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta

from brickbat.presets import Count, Positive

Value = float | str | tuple[float, ...] | None


class Parameter(NamedTuple):
    kind: Any
    expected: str
    example: str
    default: Value = None

    def read(self, text: str) -> Value:
        """Raises ValueError for anything but what `expected` describes."""
        numbers = (
            text
            if self.kind is _Name
            else list(map(float, text.split("/")))
            if self.kind is _Weights
            else float(text)
        )
        value: Value = msgspec.convert(numbers, self.kind, strict=False)
        return value


@dataclass(frozen=True)
class Method:
    """One name of `--balance`. Functions are given as "module:function", so that they load on use."""

    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    apply: str = ""
    """Takes an `Assignment` and returns the new rows. Empty for a method that leaves the rows alone."""
    check: str = ""
    """Takes the settings and the `Resources`, and raises InputError if `apply` could not work."""
    augments: bool = False
    """Adds new texts up to `ratio`, and shares that work with the other such methods."""
    cost: float = 0
    """Roughly its core-seconds for a megabyte of corpus, over all the folds."""


_Name = Annotated[str, Meta(min_length=1)]
_Weights = Annotated[tuple[Annotated[float, Meta(ge=1e-9, le=1e9)], ...], Meta(min_length=2)]
_RATIO = Parameter(Annotated[float, Meta(ge=1, le=1e100)], "largest class over smallest, 1 or more", "2")
_SIZE = Parameter(Annotated[float, Meta(gt=0, le=100)], "a number above 0, up to 100", "0.8", 1.0)
_SHARE = Parameter(Annotated[float, Meta(gt=0, le=1)], "a share above 0, up to 1", "0.2", 0.1)
_TOP_K = Parameter(Count, "a whole number, 1 or more", "10", 5)
_MODEL = Parameter(_Name, "a model's name or folder", "GroNLP/hateBERT", "FacebookAI/roberta-base")
_LEXICONS = Parameter(_Name, "lexicons' names or files, joined by +", "mine.txt")
_ALPHA = Parameter(_Weights, "a positive weight per class in sorted label order, joined by /", "0.9/0.1")
_GAMMA = Parameter(Annotated[float, Meta(ge=0, le=10)], "a number from 0 to 10", "0.5", 0.2)
_BUDGET = Parameter(Positive, "a number of seconds above 0", "60", 300.0)

METHODS = {
    "external": Method({"ratio": _RATIO}, "resampling:fill_from_external", augments=True),
    "lexicon": Method(
        {"ratio": _RATIO, "share": _SHARE._replace(default=0.3), "top-k": _TOP_K, "lexicons": _LEXICONS},
        "lexicon:swap_abusive_terms",
        "lexicon:check_lexicons",
        augments=True,
        cost=20,
    ),
    "mask-fill": Method(
        {"ratio": _RATIO, "model": _MODEL, "share": _SHARE, "top-k": _TOP_K},
        "mask_fill:mask_and_fill",
        "mask_fill:check_model",
        augments=True,
        cost=600,
    ),
    "back-translate": Method(
        {"ratio": _RATIO._replace(default=1.0)},
        "back_translation:back_translate",
        "back_translation:check_translator",
        augments=True,
        cost=150,
    ),
    "oversample": Method({"ratio": _RATIO}, "resampling:oversample"),
    "undersample": Method({"ratio": _RATIO}, "resampling:undersample"),
    "combi": Method({"size": _SIZE}, "resampling:combi"),
    "weighted": Method({"alpha": _ALPHA}),
    "focal": Method({"gamma": _GAMMA}),
    "weighted-focal": Method({"alpha": _ALPHA, "gamma": _GAMMA}),
    "threshold": Method(),
    "tuned-threshold": Method(),
    "auto": Method({"budget": _BUDGET}),
    "none": Method(),
}

# At most one method of each group can be named.
RIVALS: dict[tuple[str, ...], str] = {
    ("none", "threshold", "tuned-threshold"): "each sets the threshold",
    ("oversample", "combi"): "combi oversamples by itself",
    ("undersample", "combi"): "combi undersamples by itself",
    ("weighted", "weighted-focal"): "each sets the class weights",
    ("focal", "weighted-focal"): "each sets gamma",
    **{("auto", other): "auto chooses the remedies" for other in METHODS if other not in ("auto", "none")},
}
