"""Downloads, against a server on the loopback interface."""

import hashlib
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from brickbat.cli.main import main
from brickbat.corpora import fetching
from brickbat.corpora.loading import load_corpus
from brickbat.tables.unpacking import content_digest

POSTS = b"text,label\ngood day,NOT\nyou fool,OFF\n"
PINNED = "/authors/corpus/abc123/data/posts.csv"
DOWNLOAD = 'download = { repository = "authors/corpus", commit = "abc123" }\n'


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = self.server.files.get(self.path, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body) + self.server.withheld))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked, server.withheld = {}, [], 0
        root = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("BRICKBAT_DATA", str(tmp_path / "data"))
        monkeypatch.setattr(fetching, "FILE_URL", root + "/{repository}/{commit}/{path}")
        monkeypatch.setattr(fetching, "ARCHIVE_URL", root + "/{repository}/{commit}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def entry(tmp_path):
    listed = f'[files."posts.csv"]\npath = "data/posts.csv"\nsha256 = "{hashlib.sha256(POSTS).hexdigest()}"'
    (tmp_path / "mine.toml").write_text(f'{DOWNLOAD}train = "posts.csv"\n{listed}')
    return tmp_path / "mine.toml"


def test_downloads_once_and_never_over_a_changed_file(server, entry):
    server.files[PINNED] = POSTS
    assert [main(["data", "fetch", str(entry)]) for _ in range(2)] == [0, 0]
    assert server.asked == [PINNED]
    assert load_corpus(entry).labels == ("NOT", "OFF")
    entry.with_name("posts.csv").write_bytes(b"relabelled")
    assert (main(["data", "fetch", str(entry)]), entry.with_name("posts.csv").read_bytes()) == (
        2,
        b"relabelled",
    )


@pytest.mark.parametrize(
    ("body", "withheld", "cause"),
    [(b"<html>", 0, "sha256"), (b"", 0, "HTTP 404"), (POSTS[:9], 5, "cannot download")],
)
def test_a_failure_leaves_no_file(server, entry, capsys, body, withheld, cause):
    server.files[PINNED], server.withheld = body, withheld
    assert main(["data", "fetch", str(entry)]) == 1
    assert cause in capsys.readouterr().err
    assert list(entry.parent.iterdir()) == [entry]


def test_an_archive_is_checked_by_its_content(server, tmp_path):
    def archive(top_folder):
        packed, member = io.BytesIO(), tarfile.TarInfo(f"{top_folder}/posts.csv")
        member.size = len(POSTS)
        with tarfile.open(fileobj=packed, mode="w:gz") as tar:
            tar.addfile(member, io.BytesIO(POSTS))
        return packed.getvalue()

    (tmp_path / "known.tar.gz").write_bytes(archive("corpus"))
    server.files["/authors/corpus/abc123"] = archive("corpus-abc123")
    listed = f'[files."all.tar.gz"]\ncontent_sha256 = "{content_digest(tmp_path / "known.tar.gz")}"'
    entry = tmp_path / "mine.toml"
    entry.write_text(f'{DOWNLOAD}train = {{ file = "all.tar.gz", member = "posts.csv" }}\n{listed}')
    fetching.fetch(str(entry))
    assert load_corpus(entry).labels == ("NOT", "OFF")


@pytest.mark.parametrize("name", ["olid-a", "hasoc2019-en", "hasoc2020-en", "founta2018"])
def test_mirrors_and_hasoc_are_never_downloaded(server, tmp_path, capsys, name):
    assert main(["data", "fetch", name]) == 2
    message = capsys.readouterr().err
    assert "Get it from" in message and f"Put it at {tmp_path / 'data'}" in message
    assert server.asked == []
