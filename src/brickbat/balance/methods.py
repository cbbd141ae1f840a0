"""The table of methods, in the order in which they are applied."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from brickbat.balance.parameters import Parameter, count, name, number, positive, weights


@dataclass(frozen=True)
class Method:
    """One name of `--balance`. Functions are given as "module:function", so that they load on use."""

    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    apply: str = ""
    """Takes a `Task` and returns the new rows. Empty for a method that leaves the rows alone."""
    check: str = ""
    """Takes the settings and the `Resources`, and raises InputError if `apply` could not work."""
    augments: bool = False
    """Adds new texts up to `ratio`, and shares that work with the other such methods."""


_RATIO = Parameter(number(lambda value: value >= 1), "largest class over smallest, 1 or more", "2")
_SIZE = Parameter(number(lambda value: 0 < value <= 100), "a number above 0, up to 100", "0.8", 1.0)
_SHARE = Parameter(number(lambda value: 0 < value <= 1), "a share above 0, up to 1", "0.2", 0.1)
_TOP_K = Parameter(count, "a whole number, 1 or more", "10", 5)
_MODEL = Parameter(name, "a model's name or folder", "GroNLP/hateBERT", "FacebookAI/roberta-base")
_LEXICONS = Parameter(name, "lexicons' names or files, joined by +", "mine.txt")
_ALPHA = Parameter(weights, "a positive weight per class in sorted label order, joined by /", "0.9/0.1")
_GAMMA = Parameter(number(lambda value: 0 <= value <= 10), "a number from 0 to 10", "0.5", 0.2)
_BUDGET = Parameter(positive, "a number of seconds above 0", "60", 300.0)

METHODS = {
    "external": Method({"ratio": _RATIO}, "external:fill_from_external", augments=True),
    "lexicon": Method(
        {"ratio": _RATIO, "share": replace(_SHARE, default=0.3), "top-k": _TOP_K, "lexicons": _LEXICONS},
        "lexicon:swap_abusive_terms",
        "lexicon:check_lexicons",
        augments=True,
    ),
    "mask-fill": Method(
        {"ratio": _RATIO, "model": _MODEL, "share": _SHARE, "top-k": _TOP_K},
        "mask_fill:mask_and_fill",
        "mask_fill:check_model",
        augments=True,
    ),
    "back-translate": Method(
        {"ratio": replace(_RATIO, default=1.0)},
        "back_translation:back_translate",
        "back_translation:check_translator",
        augments=True,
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
