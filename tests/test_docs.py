import re
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests
import uvicorn

import brickbat

ROOT = Path(__file__).resolve().parents[1]


def test_the_service_example_answers_from_memory_and_from_threads(posts, tiny_member, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    brickbat.train(posts(240), "run", test=posts(9, seed=1), members="words")
    brickbat.export("run", "model", tiny_member())
    page = (ROOT / "docs/deploying.md").read_text("utf-8")
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], service := {})
    Path("model").rename("gone")
    server = uvicorn.Server(uvicorn.Config(service["application"], log_level="error"))
    texts = ["this is a lovely day", "you are a idiot clown"] * 20
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(5) as threads:

        def ask(body):
            return requests.post(f"http://127.0.0.1:{listener.getsockname()[1]}", json=body, timeout=30)

        threads.submit(server.run, [listener.dup()])
        try:
            answers = [it.json()[0]["OFF"] for it in threads.map(ask, ([text] for text in texts))]
            refusal = ask({"comment": texts[1]})
        finally:
            server.should_exit = True
    assert answers == answers[:2] * 20 and answers[0] < 0.5 < answers[1]
    assert refusal.status_code == 400 and "Give a list" in refusal.json()["error"]


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings]
