"""Translating through an online service, one text at a time, patiently but not for ever."""

import os
import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, reduce
from operator import getitem
from types import MappingProxyType
from typing import NamedTuple

import requests

from brickbat.errors import BrickbatError, InputError
from brickbat.progress import bar
from brickbat.text.characters import collapse_whitespace, make_harmless
from brickbat.translation.translator import (
    FAILED,
    TOO_LONG,
    Translation,
    Translator,
    describe_translator,
    language_name,
    origin,
)


@dataclass(frozen=True)
class Patience:
    """Times in seconds."""

    deadline: float = 30
    pauses: tuple[float, ...] = (1, 4, 16)  # One before each retry.
    interval: float = 0.2


PATIENCE = Patience()
_ERROR_PAGE = re.compile(
    r"<(?:!doctype|html|head|body|title)\b|\berror:? [45]\d\d\b|that[’']s an error"
    r"|\b[45]\d\d:? (?:bad (?:gateway|request)|forbidden|not found|service|internal|too many|gateway)"
    r"|^(?:too many requests|internal server error|service unavailable|bad gateway)\b"
    r"|query length limit|invalid (?:language pair|email|(?:source|target) language)",
    re.IGNORECASE,
)

_SHORTEST_KEY = 8  # A shorter one could turn up in a real translation.
_QUOTA_SPENT = 456  # DeepL's status for it.


class Request(NamedTuple):
    source: str
    target: str
    text: str


def _deepl(url: str, key: str, asked: Request) -> requests.Request:
    url = url or f"https://api{'-free' * key.endswith(':fx')}.deepl.com/v2"
    body = {"text": [asked.text], "source_lang": asked.source.upper(), "target_lang": asked.target.upper()}
    return requests.Request("POST", f"{url}/translate", {"Authorization": f"DeepL-Auth-Key {key}"}, json=body)


def _libre(url: str, key: str, asked: Request) -> requests.Request:
    # A server that needs no key still refuses a wrong one, so none is made up.
    body = {"q": asked.text, "source": asked.source, "target": asked.target} | (
        {"api_key": key} if key else {}
    )
    return requests.Request("POST", f"{url}/translate", json=body)


def _google(url: str, key: str, asked: Request) -> requests.Request:
    body = {"q": asked.text, "source": asked.source, "target": asked.target, "format": "text"}
    url = url or "https://translation.googleapis.com/language/translate/v2"
    return requests.Request("POST", url, {"X-Goog-Api-Key": key}, json=body)


def _mymemory(url: str, key: str, asked: Request) -> requests.Request:
    query = {"q": asked.text, "langpair": f"{asked.source}|{asked.target}", "de": key or None}
    return requests.Request("GET", url or "https://api.mymemory.translated.net/get", params=query)


class Service(NamedTuple):
    request: Callable[[str, str, Request], requests.Request]
    #: The way to the translation in its answer.
    answer: tuple[str | int, ...]
    key_variable: str
    longest_bytes: int = 5000
    needs_key: bool = False
    needs_url: bool = False
    #: Its own codes for languages, where they are not the usual ones.
    codes: Mapping[str, str] = MappingProxyType({})


SERVICES = {
    "google": Service(
        _google,
        ("data", "translations", 0, "translatedText"),
        "GOOGLE_API_KEY",
        needs_key=True,
        codes={"nb": "no"},
    ),
    "deepl": Service(
        _deepl, ("translations", 0, "text"), "DEEPL_API_KEY", needs_key=True, codes={"no": "nb"}
    ),
    "libre": Service(_libre, ("translatedText",), "LIBRE_API_KEY", needs_url=True, codes={"no": "nb"}),
    "mymemory": Service(_mymemory, ("responseData", "translatedText"), "MYMEMORY_EMAIL", longest_bytes=500),
}


class OnlineService(Translator):
    def __init__(self, name: str, url: str, language: str) -> None:
        super().__init__(language)
        self._name, self._url, self._service = name, url.rstrip("/"), SERVICES[name]
        self._key = os.environ.get(self._service.key_variable, "").strip()
        self._shown = describe_translator(f"{name}:{url}")
        self._next_request = 0.0

    def check(self, pivots: Sequence[str]) -> None:
        service, url = self._service, self._url
        if (url or service.needs_url) and (not origin(url) or re.search(r"[@?#\s]", url)):
            raise InputError(
                f"--translator {self._name} takes a server's plain address, with no password or query, as in "
                f"{self._name}:http://localhost:5000. Keys are read from ${service.key_variable} only."
            )
        if service.needs_key and not self._key:
            raise InputError(f"--translator {self._name} needs a key. Set ${service.key_variable}.")
        for language in (self.language, *pivots):
            language_name(language)  # Which of the real languages it has, only the service knows.

    def translate(self, texts: Sequence[str], pivot: str, back: bool) -> list[Translation]:
        source, target = (self._service.codes.get(code, code) for code in self.direction(pivot, back))
        results = []
        with requests.Session() as session, bar(f"Translating, {source} to {target}", len(texts)) as advance:
            for text in texts:
                request = Request(source, target, make_harmless(text))
                key = [self._name, self._url, request]
                results.append(Translation(*self.cache.value(key, partial(self._settle, session, request))))
                advance(1)
        return results

    def _settle(self, session: requests.Session, request: Request) -> Translation:
        """A result that is fit to cache. A failure counts only if the text, not the service, is to blame."""
        if len(request.text.encode()) > self._service.longest_bytes:
            return TOO_LONG
        if not any(map(str.isalnum, request.text)):
            return Translation(request.text)
        for pause in (0, *PATIENCE.pauses):
            time.sleep(pause)
            status, result = self._ask(session, request)
            if not result.failure:
                return result
            if status == 400:
                break
        status, probe = self._ask(session, request._replace(text="Hello"))
        if status == 400:
            raise InputError(
                f"The translator {self._shown} does not translate {request.source} into {request.target}, "
                f"or does not know the key. Choose other --pivots, or check ${self._service.key_variable}."
            )
        if probe.failure:
            raise self._stopped(f"keeps failing: {result.failure}")
        # The service may have only just recovered.
        return FAILED if (result := self._ask(session, request)[1]).failure else result

    def _ask(self, session: requests.Session, request: Request) -> tuple[int, Translation]:
        """The status and the result. No message repeats the service's or the library's, which quote keys."""
        time.sleep(max(0.0, self._next_request - time.monotonic()))
        sent = self._service.request(self._url, self._key, request)
        try:
            # A redirect would carry the text to a host that the user did not name.
            response = session.request(
                sent.method,
                sent.url,
                sent.params,
                headers=sent.headers,
                json=sent.json,
                timeout=PATIENCE.deadline,
                allow_redirects=False,
            )
        except requests.RequestException:
            return 0, Translation(failure="it cannot be reached, or does not answer")
        finally:
            self._next_request = time.monotonic() + PATIENCE.interval
        status, text = response.status_code, None
        if status == _QUOTA_SPENT or "MYMEMORY WARNING" in response.text.replace(request.text, ""):
            raise self._stopped("has used up its quota")
        if status in (401, 403):
            raise InputError(
                f"The translator {self._shown} refused access. Check ${self._service.key_variable}."
            )
        if status == 404 or response.is_redirect:
            raise InputError(
                f"The translator {self._shown} is not at this address (HTTP {status}). Check it."
            )
        with suppress(ValueError, LookupError, TypeError):
            text = reduce(getitem, self._service.answer, response.json())
        if not (response.ok and isinstance(text, str)):
            cause = (
                "that there are too many requests" if status == 429 else f"HTTP {status}, with no translation"
            )
            return status, Translation(failure=f"it answered {cause}")
        quotes_key = len(self._key) >= _SHORTEST_KEY and self._key in text
        if quotes_key or (_ERROR_PAGE.search(text) and not _ERROR_PAGE.search(request.text)):
            return status, Translation(failure="it answered with an error page")
        return status, Translation(collapse_whitespace(make_harmless(text)))

    def _stopped(self, cause: str) -> BrickbatError:
        return BrickbatError(
            f"The translator {self._shown} {cause}. Finished translations are cached. "
            "Run again later, or choose another --translator."
        )
