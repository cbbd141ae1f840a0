import json
import time
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from threading import Event, Thread
from urllib.parse import parse_qsl, urlsplit

import pytest

from brickbat.balance.rebalancing import Resources
from brickbat.errors import BrickbatError, InputError
from brickbat.text.keys import duplicate_keys
from brickbat.translation import services
from brickbat.translation.translator import describe_translator

KEY = "s3cret-key-0123"
STALL = object()


class Handler(BaseHTTPRequestHandler):
    """Speaks the four services' protocols. It translates by appending the target language."""

    def do_GET(self):
        address = urlsplit(self.path)
        fields = dict(parse_qsl(address.query))
        if body := self.rfile.read(int(self.headers.get("Content-Length", 0))):
            fields |= json.loads(body) | {
                "key": self.headers["Authorization"] or self.headers["X-Goog-Api-Key"]
            }
            if "text" in fields:
                fields |= {"q": fields["text"][0], "target": fields["target_lang"]}
        target = fields.get("target") or fields["langpair"].split("|")[1]
        self.server.requests.append(fields | {"time": time.monotonic(), "target": target})
        answer = self.server.answer(fields["q"], target)
        if answer is STALL:
            self.server.finished.wait(30)
            return
        text = f"{fields['q']} {target}" if answer is None else answer
        if isinstance(answer, int):
            reply = b"{}"
        elif isinstance(answer, bytes):
            reply = answer
        elif address.path == "/google":
            reply = json.dumps({"data": {"translations": [{"translatedText": text}]}}).encode()
        else:
            found = {"translatedText": text}
            reply = json.dumps(found | {"responseData": found, "translations": [{"text": text}]}).encode()
        self.send_response(answer if isinstance(answer, int) else 200)
        self.end_headers()
        self.wfile.write(reply)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, empty_cache):
    monkeypatch.setattr(services, "PATIENCE", services.Patience(deadline=20, pauses=(0, 0), interval=0))
    for variable, value in {
        "LIBRE_API_KEY": KEY,
        "DEEPL_API_KEY": KEY,
        "GOOGLE_API_KEY": KEY,
        "no_proxy": "*",
    }.items():
        monkeypatch.setenv(variable, value)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answer, server.finished = [], lambda text, target: None, Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.finished.set()
        server.shutdown()


@pytest.fixture
def translate(grow, server):
    def run(posts, service="libre", pivots=("es",), **options):
        translator = f"{service}:{server.url}/{service}"
        return grow("back-translate", posts, translator=translator, pivots=pivots, **options)

    return run


@pytest.mark.parametrize(
    ("service", "trail"),
    [("libre", "nl en"), ("google", "nl en"), ("deepl", "NL EN"), ("mymemory", "nl en")],
)
def test_each_service_gets_only_the_minoritys_prose(translate, server, service, trail):
    added, report = translate(["@bob you fool https://t.co/x", "😡!", "words" * 1001], service, ("nl",))
    assert added == [f"@bob you fool {trail} https://t.co/x"]
    assert [request["q"] for request in server.requests] == ["you fool", f"you fool {trail.split()[0]}"]
    assert report["back-translate: dropped, too long to translate"] == 1
    assert report["back-translate: skipped, no words"] == 1


def test_the_papers_pivots_are_used_until_the_classes_are_level(translate, server):
    added, report = translate(["one", "two"], pivots=(), majority=7)
    assert len(added) == 5
    assert [report[f"back-translate: through {pivot}"] for pivot in ("pt", "de", "es")] == [2, 2, 1]
    assert {request["target"] for request in server.requests} == {"pt", "de", "es", "en"}


def test_bad_results_are_dropped_and_counted(translate, server, empty_cache):
    answers = {
        "same": "Same!",
        "blank": " ",
        "fucking hell": "dreaded heck",
        "leak": "held out",
        "twin": "calm post 1",
        "page": "Error 500 (Server Error)!!1",
        "junk": b"<html>",
        "number": b'{"translatedText": 7}',
        "echo": f"bad key {KEY}",
        "rejected": 400,
    }
    server.answer = lambda text, target: answers.get(text.removesuffix(" es")) if target == "en" else None
    added, report = translate([*answers, "fine"], majority=30, forbidden=duplicate_keys(["Held out."]))
    assert added == ["fine es en"]
    assert {name.partition("dropped, ")[2]: count for name, count in report.items() if "dropped" in name} == {
        "unchanged": 1,
        "empty": 1,
        "lost its swear word": 1,
        "matches a held-out or test row": 1,
        "repeats another row": 1,
        "error page or no answer": 5,
    }
    assert not any(KEY in str(entry.read_bytes()) for entry in empty_cache.glob("*/*"))
    server.requests.clear()
    assert translate([*answers, "fine"], majority=30, forbidden=duplicate_keys(["Held out."])) == (
        added,
        report,
    )
    assert not server.requests


def test_stalls_and_throttling_are_retried_at_a_limited_rate(translate, server, monkeypatch):
    monkeypatch.setattr(services, "PATIENCE", services.Patience(deadline=1.5, pauses=(0, 0), interval=0.1))
    troubles = [STALL, 429]
    server.answer = lambda text, target: troubles.pop(0) if troubles else None
    assert translate(["you fool"])[0] == ["you fool es en"]
    gaps = [later["time"] - earlier["time"] for earlier, later in pairwise(server.requests)]
    assert len(gaps) == 3 and min(gaps) >= 0.1 and gaps[0] < 20


def test_a_failed_run_loses_nothing(translate, server):
    server.answer = lambda text, target: 429 if len(server.requests) > 2 else None
    with pytest.raises(BrickbatError, match="too many requests"):
        translate(["one", "two", "three"])
    assert len(server.requests) == 2 + 3 + 1  # Two done, three tries, and the probe.
    server.answer, server.requests = lambda text, target: None, []
    assert len(translate(["one", "two", "three"])[0]) == 3
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("service", "sent"), [("libre", KEY), ("google", KEY), ("deepl", f"DeepL-Auth-Key {KEY}")]
)
def test_a_refused_key_stops_the_run_and_is_not_shown(translate, server, capfd, service, sent):
    server.answer = lambda text, target: 403
    with pytest.raises(InputError, match=f"{service.upper()}_API_KEY") as caught:
        translate(["one", "two"], service)
    assert len(server.requests) == 1 and sent in server.requests[0].values()
    assert KEY not in "".join([*traceback.format_exception(caught.value), *capfd.readouterr()])


def test_a_dropped_connection_does_not_show_the_key(translate, server, capfd, monkeypatch):
    monkeypatch.setattr(Handler, "do_POST", lambda handler: None)
    with pytest.raises(BrickbatError, match="cannot be reached") as caught:
        translate(["one"])
    assert KEY not in "".join([*traceback.format_exception(caught.value), *capfd.readouterr()])


def test_libre_needs_no_key(translate, server, monkeypatch):
    monkeypatch.delenv("LIBRE_API_KEY")
    assert translate(["eins"], language="de", pivots=(), majority=2)[0] == ["eins en de"]
    assert "api_key" not in server.requests[0]


@pytest.mark.parametrize(
    ("service", "pivot", "sent"), [("deepl", "ar", "AR"), ("deepl", "no", "NB"), ("libre", "he", "he")]
)
def test_each_service_gets_its_own_language_codes(translate, server, service, pivot, sent):
    translate(["one"], service, (pivot,))
    assert server.requests[0]["target"] == sent


@pytest.mark.parametrize(
    ("service", "answer", "message"),
    [
        ("deepl", 456, "used up its quota"),
        ("deepl", 404, "not at this address"),
        (
            "mymemory",
            "MYMEMORY WARNING: YOU USED ALL AVAILABLE FREE TRANSLATIONS FOR TODAY",
            "used up its quota",
        ),
    ],
)
def test_what_waiting_cannot_mend_is_not_retried(translate, server, service, answer, message):
    server.answer = lambda text, target: answer
    with pytest.raises(BrickbatError, match=message):
        translate(["one"], service)
    assert len(server.requests) == 1


def test_mymemory_counts_bytes(translate, server):
    assert translate(["я" * 251, "я" * 200], "mymemory")[0] == ["я" * 200 + " es en"]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("libre:http://me:{key}@{host}/", "libre:http://{host}"),
        ("libre:http://{host}/{key}?api_key={key}", "libre:http://{host}"),
        ("libre:http://me:1/{key}@{host}", "libre"),
        ("libre:{key}", "libre"),
        ("libre", "libre"),
        ("http://me:{key}@{host}", "http"),
    ],
)
def test_a_key_in_the_option_is_refused_and_never_repeated(grow, server, typed, shown):
    values = {"key": KEY, "host": server.url.removeprefix("http://")}
    translator = typed.format(**values)
    assert describe_translator(translator) == shown.format(**values)
    with pytest.raises(InputError) as caught:
        grow("back-translate", ["one"], translator=translator)
    assert KEY not in f"{caught.value} {Resources(translator)}"
    assert not server.requests


def test_a_missing_key_or_language_is_refused(translate, server, monkeypatch):
    server.answer = lambda text, target: 400
    with pytest.raises(InputError, match="does not translate en into sw"):
        translate(["one"], "deepl", ("sw",))
    server.requests.clear()
    with pytest.raises(InputError, match='Unknown language code "xx"'):
        translate(["one"], "google", ("xx",))
    monkeypatch.delenv("DEEPL_API_KEY")
    with pytest.raises(InputError, match=r"Set \$DEEPL_API_KEY"):
        translate(["one"], "deepl")
    assert not server.requests
