import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import brickbat

ROOT = Path(__file__).resolve().parents[1]


def test_the_service_example_answers_from_memory_and_from_threads(posts, tiny_member, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    brickbat.train(posts(240), "run", test=posts(9, seed=1), members="words")
    brickbat.export("run", "model", tiny_member())
    (program,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/deploying.md").read_text("utf-8"), re.DOTALL
    )
    service = {"__name__": "service"}
    exec(program, service)
    Path("model").rename("gone")

    def ask(text):
        body = json.dumps([text]).encode()
        request = {"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": len(body)}
        return json.loads(service["application"](request, lambda *_: None)[0])[0]["OFF"]

    texts = ["this is a lovely day", "you are a idiot clown"] * 50
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(ask, texts))
    assert answers == [ask(text) for text in texts]
    assert answers[0] < 0.5 < answers[1]


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings]
