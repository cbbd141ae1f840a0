"""The value of `--balance`: which remedies to use, with which parameters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from brickbat.balance.losses import Loss
from brickbat.balance.methods import METHODS, RIVALS, Value
from brickbat.errors import InputError, unknown_name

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

    def loss(self, counts: Sequence[int]) -> Loss:
        """The loss for training rows with these class counts."""
        gamma = next((self.parameter(method, "gamma") for method in _FOCAL if method in self), 0.0)
        if not any(method in self for method in _WEIGHTED):
            return Loss(gamma=gamma)
        weights = self.alpha(len(counts)) or [1 / max(count, 1) for count in counts]
        # A mean of 1 over the rows keeps the learning rate's meaning.
        mean = sum(weight * count for weight, count in zip(weights, counts, strict=True)) / sum(counts)
        return Loss(tuple(float(weight / mean) for weight in weights), gamma)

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
