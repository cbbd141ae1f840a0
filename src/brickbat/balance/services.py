"""Translating through an online service, one text at a time, patiently but not for ever."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from brickbat.balance.cache import cached
from brickbat.balance.service_calls import REFUSED, SERVICES, Request
from brickbat.balance.translator import FAILED, TOO_LONG, Translation, Translator
from brickbat.balance.translator_names import describe_translator, origin
from brickbat.balance.worker import Worker
from brickbat.errors import BrickbatError, InputError
from brickbat.progress import bar
from brickbat.text.characters import collapse_whitespace, make_harmless


@dataclass(frozen=True)
class Patience:
    """Times in seconds."""

    deadline: float = 30
    pauses: tuple[float, ...] = (1, 4, 16)  # One before each retry.
    interval: float = 0.2  # Google allows five requests a second.


PATIENCE = Patience()
_ERROR_PAGE = re.compile(
    r"<(?:!doctype|html|head|body|title)\b|\berror:? [45]\d\d\b|that[’']s an error"
    r"|\b[45]\d\d:? (?:bad (?:gateway|request)|forbidden|not found|service|internal|too many|gateway)"
    r"|^(?:too many requests|internal server error|service unavailable|bad gateway)\b"
    r"|mymemory warning|query length limit|invalid (?:language pair|email|(?:source|target) language)",
    re.IGNORECASE,
)
_SHORTEST_KEY = 8  # A shorter one could turn up in a real translation.


class OnlineService(Translator):
    def __init__(self, name: str, url: str, language: str) -> None:
        super().__init__(language)
        self._name, self._url, self._service = name, url, SERVICES[name]
        self._shown = describe_translator(f"{name}:{url}")
        self._worker = Worker()
        self._next_request = 0.0

    def check(self, pivots: Sequence[str]) -> None:
        service, url = self._service, self._url
        where = f" Keys are read from ${service.key_variable} only." if service.key_variable else ""
        if (url or service.needs_url) and (not origin(url) or re.search(r"[@?#\s]", url)):
            raise InputError(
                f"--translator {self._name} takes a server's plain address, with no password or query, "
                f"as in {self._name}:http://localhost:5000.{where}"
            )
        if service.needs_key and not service.key:
            raise InputError(f"--translator {self._name} needs a key. Set ${service.key_variable}.")
        for language in (self.language, *pivots):
            if not service.code(language):
                known = ", ".join(sorted(set(service.codes().values())))
                raise InputError(f'{self._name} does not translate "{language}". Choose from: {known}.')

    def translate(self, texts: Sequence[str], pivot: str, back: bool) -> list[Translation]:
        source, target = (self._service.code(code) or code for code in self.direction(pivot, back))
        results = []
        with bar(f"Translating, {source} to {target}", len(texts)) as advance:
            for text in texts:
                request = Request(self._name, self._url, source, target, text)
                results.append(
                    Translation.from_json(cached("translations", request, partial(self._settle, request)))
                )
                advance(1)
        return results

    def close(self) -> None:
        self._worker.close()

    def _settle(self, request: Request) -> Translation:
        """A result that is fit to cache. A failure counts only if the text, not the service, is to blame."""
        if len(request.text) > self._service.longest_text:
            return TOO_LONG
        if not any(map(str.isalnum, request.text)):
            return Translation(request.text)
        for pause in (0, *PATIENCE.pauses):
            time.sleep(pause)
            if not (result := self._ask(request)).failure:
                return result
        if self._ask(request._replace(text="Hello")).failure:
            raise BrickbatError(
                f"The translator {self._shown} keeps failing: {result.failure}. "
                "Finished translations are cached. Run again later, or choose another --translator."
            )
        # The service may have only just recovered.
        return FAILED if (result := self._ask(request)).failure else result

    def _ask(self, request: Request) -> Translation:
        time.sleep(max(0.0, self._next_request - time.monotonic()))
        text, failure = self._worker.ask(request, PATIENCE.deadline)
        self._next_request = time.monotonic() + PATIENCE.interval
        if failure == REFUSED:
            raise InputError(
                f"The translator {self._shown} refused access. Check ${self._service.key_variable}."
            )
        key = self._service.key
        quotes_key = len(key) >= _SHORTEST_KEY and key in text
        if quotes_key or (_ERROR_PAGE.search(text) and not _ERROR_PAGE.search(request.text)):
            return Translation(failure="it answered with an error page")
        return Translation(collapse_whitespace(make_harmless(text)), failure)
