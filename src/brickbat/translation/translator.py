"""The interface that every translator offers, and the value of `--translator`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from brickbat.cache import Cache
from brickbat.errors import InputError

PAPER_PIVOTS = ("pt", "de", "es", "it", "fr", "pl")


class Translation(NamedTuple):
    """A text, or the reason why there is none."""

    text: str = ""
    failure: str = ""


TOO_LONG = Translation(failure="too long to translate")
FAILED = Translation(failure="error page or no answer")


class Translator(ABC):
    """Translates between the corpus's language and a pivot. Results are cached on disk."""

    default_pivots: tuple[str, ...] = PAPER_PIVOTS

    def __init__(self, language: str) -> None:
        self.language = language
        self.cache = Cache("translations")

    @abstractmethod
    def check(self, pivots: Sequence[str]) -> None:
        """Raise InputError if the pivots cannot be used. No text leaves the machine."""

    @abstractmethod
    def translate(self, texts: Sequence[str], pivot: str, back: bool) -> list[Translation]:
        """Translate one-line texts into the pivot language, or back from it."""

    def direction(self, pivot: str, back: bool) -> tuple[str, str]:
        return (pivot, self.language) if back else (self.language, pivot)

    def round_trip(self, texts: Sequence[str], pivot: str) -> list[Translation]:
        out = self.translate(texts, pivot, back=False)
        back = iter(self.translate([result.text for result in out if result.text], pivot, back=True))
        return [next(back) if result.text else result for result in out]


def language_name(code: str) -> str:
    """A language's English name, from its code."""
    from babel import Locale

    names = Locale("en").languages
    if not (name := names.get(code.lower().partition("-")[0])):
        raise InputError(f'Unknown language code "{code}". Give one such as de, es or zh.')
    return str(name)


def split_translator(translator: str) -> tuple[str, str]:
    """The translator's name and what follows it."""
    name, *rest = re.split(r"[^\w-]", translator.strip(), maxsplit=1)
    return name.lower(), "".join(rest)


def origin(url: str) -> str:
    """A web address's scheme, host and port, or nothing if it is not a web address."""
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port  # Reading the port validates it.
    except ValueError:
        return ""
    # A password with a slash in it would pass for the host.
    if parts.scheme not in ("http", "https") or not host or url.count("@") > parts.netloc.count("@"):
        return ""
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def describe_translator(translator: str) -> str:
    """The translator as logs and reports may show it: of a URL, only the scheme, host and port."""
    name, argument = split_translator(translator)
    shown = argument if name == "hf" else origin(argument)
    return f"{name}:{shown}" if shown else name
