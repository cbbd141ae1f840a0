"""The value of `--balance`: the methods that there are, and a choice of them with its parameters."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta

from brickbat.balance.losses import Loss
from brickbat.errors import InputError, unknown_name
from brickbat.presets import Count, Positive

Value = float | str | tuple[float, ...] | None


class Parameter(NamedTuple):
    kind: Any
    expected: str
    example: str
    default: Value = None

    def read(self, text: str) -> Value:
        """Raises ValueError for anything but what `expected` describes."""
        given: Any = text if self.kind is _Name else list(map(float, text.split("/")))
        if self.kind not in (_Name, _Weights):
            (given,) = given
        value: Value = msgspec.convert(given, self.kind, strict=False)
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


_Given = tuple[tuple[str, Value], ...]
_WEIGHTED = ("weighted", "weighted-focal")
_FOCAL = ("focal", "weighted-focal")
# Any other colon belongs to a value, such as a Windows path.
_BEFORE_PARAMETER = re.compile(r":(?=\s*[\w-]+\s*=)")


@dataclass(frozen=True)
class Balance:
    """Methods in their order of application, each with the parameters that differ from the defaults."""

    methods: tuple[tuple[str, _Given], ...]

    @classmethod
    def parse(cls, text: str) -> "Balance":
        """Read a text such as `oversample:ratio=2,focal:gamma=0.5`."""
        named: dict[str, _Given] = {}
        for part in filter(str.strip, text.split(",")):
            method, given = _read_method(part)
            if method in named:
                raise InputError(f'--balance names "{method}" twice. Name it once, with all its parameters.')
            named[method] = given
        if not named:
            raise InputError(f"--balance names no method. Choose from: {', '.join(sorted(METHODS))}.")
        for group, reason in RIVALS.items():
            if len(rivals := [method for method in group if method in named]) > 1:
                raise InputError(f"--balance cannot combine {' with '.join(rivals)}: {reason}. Keep one.")
        return cls(tuple((method, named[method]) for method in METHODS if method in named))

    def __str__(self) -> str:
        return ",".join(
            method + "".join(f":{name}={_spell(value)}" for name, value in given)
            for method, given in self.methods
        )

    def __contains__(self, method: object) -> bool:
        return method in self.names

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(method for method, _ in self.methods)

    def settings(self, method: str) -> dict[str, Any]:
        """Every parameter of a method. None stands for a default that depends on the rows."""
        defaults = {name: parameter.default for name, parameter in METHODS[method].parameters.items()}
        return defaults | dict(dict(self.methods).get(method, ()))

    def parameter(self, method: str, name: str) -> Any:
        return self.settings(method)[name]

    @property
    def prior_power(self) -> float | None:
        """The power of the class priors that divides the probabilities. None: it is to be tuned."""
        return 0.0 if "none" in self else 1.0 if "threshold" in self else None

    def loss(self, counts: Sequence[int], exclusive: bool = True) -> Loss:
        """The loss for training rows with these counts: of classes, or of each label's no and yes."""
        gamma = next((self.parameter(method, "gamma") for method in _FOCAL if method in self), 0.0)
        if not any(method in self for method in _WEIGHTED):
            return Loss(gamma=gamma)
        rows = np.reshape(counts, (-1, len(counts) if exclusive else 2))
        weights = np.asarray(self.alpha(rows.shape[1]) or 1 / rows.clip(1))
        # A mean of 1 over the rows keeps the learning rate's meaning.
        mean = (weights * rows.clip(1e-9)).sum(axis=1, keepdims=True) / rows.clip(1e-9).sum(
            axis=1, keepdims=True
        )
        return Loss(tuple((weights / mean).ravel().tolist()), gamma)

    def alpha(self, classes: int) -> tuple[float, ...] | None:
        """The class weights that the user gave, if any. They must be one per class."""
        for method in _WEIGHTED:
            if alpha := self.parameter(method, "alpha"):
                if len(alpha) != classes:
                    raise InputError(
                        f"--balance {method}: alpha has {len(alpha)} weights, but there are {classes} "
                        "classes. Give one weight per class, in sorted label order."
                    )
                return tuple(alpha)
        return None


def _read_method(text: str) -> tuple[str, _Given]:
    typed, _, rest = text.partition(":")
    if (method := typed.strip().lower()) not in METHODS:
        if "=" in typed:
            raise InputError(
                f'--balance: "{typed.strip()}" is not a method. Commas join methods, and a parameter '
                "follows its method after a colon, as in oversample:ratio=2."
            )
        raise unknown_name("balance method", typed.strip(), METHODS)
    given: dict[str, Value] = {}
    for assignment in filter(str.strip, _BEFORE_PARAMETER.split(rest)):
        name, value = _read_parameter(method, assignment)
        if name in given:
            raise InputError(f"--balance {method}: {name} is given twice. Give it once.")
        given[name] = value
    known = METHODS[method].parameters
    return method, tuple(
        (name, given[name]) for name in known if name in given and given[name] != known[name].default
    )


def _read_parameter(method: str, assignment: str) -> tuple[str, Value]:
    if not (known := METHODS[method].parameters):
        raise InputError(f'--balance {method} takes no parameters. Remove ":{assignment}".')
    typed, equals, value = (part.strip() for part in assignment.partition("="))
    if not equals:
        examples = " or ".join(f"{method}:{name}={known[name].example}" for name in known)
        raise InputError(f'--balance {method}: "{typed}" is not NAME=VALUE. Write, say, {examples}.')
    if (name := typed.lower().replace("_", "-")) not in known:
        raise unknown_name(f"{method} parameter", typed, known)
    try:
        return name, known[name].read(value)
    except ValueError:
        raise InputError(
            f'--balance {method}: {name} cannot be "{value}". '
            f"Give {known[name].expected}, as in {method}:{name}={known[name].example}."
        ) from None


def _spell(value: Value) -> str:
    """The shortest text that reads back as `value`."""
    if isinstance(value, tuple):
        return "/".join(map(_spell, value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
