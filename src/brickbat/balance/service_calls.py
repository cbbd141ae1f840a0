"""The online services, and one call to each. Run as a program, this file is the worker that makes the calls.

The worker answers each line of JSON with another. It reports a failure by its kind only, because the
libraries' own messages quote the key.
"""

import json
import os
import sys
from collections.abc import Callable
from typing import NamedTuple

from brickbat.balance.translator import language_name

REFUSED = "it refused the key"
_THROTTLED = "it answered that there are too many requests"


class Request(NamedTuple):
    service: str
    url: str
    source: str
    target: str
    text: str


def _google(request: Request, key: str) -> object:
    from deep_translator import GoogleTranslator, constants

    if request.url:
        constants.BASE_URLS["GOOGLE_TRANSLATE"] = request.url
    return GoogleTranslator(request.source, request.target).translate(request.text)


def _mymemory(request: Request, key: str) -> object:
    from deep_translator import MyMemoryTranslator, constants

    constants.BASE_URLS["MYMEMORY"] = request.url or "https://api.mymemory.translated.net/get"
    return MyMemoryTranslator(request.source, request.target, email=key).translate(request.text)


def _libre(request: Request, key: str) -> object:
    from deep_translator import LibreTranslator

    # The constructor insists on a key, and knows fewer languages than servers do. The setters take any.
    engine = LibreTranslator(api_key=key or "none", custom_url=request.url.rstrip("/") + "/")
    engine.source, engine.target = request.source, request.target
    return engine.translate(request.text)


def _deepl(request: Request, key: str) -> object:
    # deep-translator sends the key in the query string, which DeepL no longer accepts.
    import requests
    from deep_translator import constants, exceptions

    url = request.url or constants.BASE_URLS["DEEPL_FREE" if key.endswith(":fx") else "DEEPL"].format(
        version="v2"
    )
    response = requests.post(
        url.rstrip("/") + "/translate",
        headers={"Authorization": f"DeepL-Auth-Key {key}"},
        json={
            "text": [request.text],
            "source_lang": request.source.upper(),
            "target_lang": request.target.upper(),
        },
    )
    if response.status_code == 403:
        raise exceptions.AuthorizationException("")
    if not response.ok:
        raise exceptions.ServerException(response.status_code)
    return response.json()["translations"][0]["text"]


class Service(NamedTuple):
    call: Callable[[Request, str], object]
    languages: tuple[str, ...]  # Tables in deep_translator.constants.
    longest_text: int
    key_variable: str = ""
    needs_key: bool = False
    needs_url: bool = False

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip() if self.key_variable else ""

    def codes(self) -> dict[str, str]:
        """The service's code for each language, by its name in lower case."""
        from deep_translator import constants

        tables = [getattr(constants, table) for table in self.languages]
        return {name.lower(): code for table in tables for name, code in table.items()}

    def code(self, language: str) -> str | None:
        """The service's own spelling of a language code, such as "pt-PT" for "pt"."""
        codes = self.codes()
        same = [code for code in codes.values() if code.lower() == language.lower()]
        return same[0] if same else codes.get(language_name(language))


SERVICES = {
    "google": Service(_google, ("GOOGLE_LANGUAGES_TO_CODES",), 4999),
    "deepl": Service(_deepl, ("DEEPL_LANGUAGE_TO_CODE",), 4999, "DEEPL_API_KEY", needs_key=True),
    "libre": Service(
        _libre,
        ("GOOGLE_LANGUAGES_TO_CODES", "LIBRE_LANGUAGES_TO_CODES"),
        4999,
        "LIBRE_API_KEY",
        needs_url=True,
    ),
    "mymemory": Service(_mymemory, ("MY_MEMORY_LANGUAGES_TO_CODES",), 499, "MYMEMORY_EMAIL"),
}


def _serve() -> None:
    import requests
    from deep_translator import exceptions

    def cause(error: Exception) -> str:
        # These are the library's fixed names for HTTP statuses.
        status = str(error) if isinstance(error, exceptions.ServerException) else ""
        if isinstance(error, exceptions.AuthorizationException) or status.startswith("ERR_KEY"):
            return REFUSED
        if isinstance(error, exceptions.TooManyRequests) or status == "ERR_TOO_MANY_REQUESTS":
            return _THROTTLED
        if isinstance(error, requests.ConnectionError):
            return "it cannot be reached"
        return f"it answered with an error ({status or type(error).__name__})"

    print("ready", flush=True)
    for line in sys.stdin:
        request = Request(*json.loads(line))
        service = SERVICES[request.service]
        try:
            text = service.call(request, service.key)
            reply = [text, ""] if isinstance(text, str) else ["", "it answered without a text"]
        except Exception as error:
            reply = ["", cause(error)]
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    _serve()
