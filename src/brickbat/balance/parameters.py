"""The kinds of value that a method's parameter can take."""

import math
from collections.abc import Callable
from dataclasses import dataclass

Value = float | str | tuple[float, ...] | None


@dataclass(frozen=True)
class Parameter:
    """`read` raises ValueError for anything but what `expected` describes."""

    read: Callable[[str], Value]
    expected: str
    example: str
    default: Value = None


def number(allowed: Callable[[float], bool]) -> Callable[[str], float]:
    def read(text: str) -> float:
        if not (math.isfinite(value := float(text)) and allowed(value)):
            raise ValueError(text)
        return value

    return read


positive = number(lambda value: value > 0)


def count(text: str) -> int:
    if (value := int(text)) < 1:
        raise ValueError(text)
    return value


def name(text: str) -> str:
    if not text:
        raise ValueError(text)
    return text


def weights(text: str) -> tuple[float, ...]:
    values = tuple(map(number(lambda value: 1e-9 <= value <= 1e9), text.split("/")))
    if len(values) < 2:
        raise ValueError(text)
    return values


def spell(value: Value) -> str:
    """The shortest text that reads back as `value`."""
    if isinstance(value, tuple):
        return "/".join(map(spell, value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
