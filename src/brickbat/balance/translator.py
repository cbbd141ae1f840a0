"""The interface that every translator offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from brickbat.errors import unknown_name

PAPER_PIVOTS = ("pt", "de", "es", "it", "fr", "pl")


class Translation(NamedTuple):
    """A text, or the reason why there is none."""

    text: str = ""
    failure: str = ""

    @classmethod
    def from_json(cls, stored: Any) -> "Translation":
        return cls(*stored)


TOO_LONG = Translation(failure="too long to translate")
FAILED = Translation(failure="error page or no answer")


class Translator(ABC):
    """Translates between the corpus's language and a pivot. Results are cached on disk."""

    default_pivots: tuple[str, ...] = PAPER_PIVOTS

    def __init__(self, language: str) -> None:
        self.language = language

    @abstractmethod
    def check(self, pivots: Sequence[str]) -> None:
        """Raise InputError if the pivots cannot be used. No text leaves the machine."""

    @abstractmethod
    def translate(self, texts: Sequence[str], pivot: str, back: bool) -> list[Translation]:
        """Translate one-line texts into the pivot language, or back from it."""

    def close(self) -> None:  # noqa: B027 (most translators hold nothing)
        """Release processes and models."""

    def direction(self, pivot: str, back: bool) -> tuple[str, str]:
        return (pivot, self.language) if back else (self.language, pivot)

    def round_trip(self, texts: Sequence[str], pivot: str) -> list[Translation]:
        out = self.translate(texts, pivot, back=False)
        back = iter(self.translate([result.text for result in out if result.text], pivot, back=True))
        return [next(back) if result.text else result for result in out]


def language_name(code: str) -> str:
    """A language's English name in lower case, from its code."""
    from deep_translator.constants import GOOGLE_LANGUAGES_TO_CODES

    names = {known.lower(): str(name) for name, known in GOOGLE_LANGUAGES_TO_CODES.items()}
    names |= {"zh": names["zh-cn"], "he": names["iw"]}
    if code.lower() not in names:
        raise unknown_name("language code", code, names)
    return names[code.lower()]
