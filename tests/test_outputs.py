"""No command changes a file that it did not write."""

import contextlib
import gzip
import itertools
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import brickbat
from brickbat.outputs import MODEL, writing_file, writing_folder
from brickbat.storage import checksums


@pytest.fixture(scope="module")
def template(tmp_path_factory, posts, save_csv):
    folder = tmp_path_factory.mktemp("outputs")
    noisy = replace(posts(), labels=("OFF", "OFF", "NOT") * 3 + posts().labels[9:])
    brickbat.train(
        save_csv(folder / "posts.csv", noisy), folder / "run", members="words,linear", voting="equal"
    )
    brickbat.train(replace(posts(), labels=("x", "x", "y") * 40), folder / "second", members="words")
    brickbat.export(folder / "run", folder / "small", "words")
    return folder


@pytest.fixture
def home(template, tmp_path, monkeypatch):
    monkeypatch.chdir(folder := shutil.copytree(template, tmp_path / "home"))
    monkeypatch.setenv("HOME", str(folder))
    return folder


TRAIN = "train posts.csv --members words --out run"
COMMANDS = [
    TRAIN,
    f"{TRAIN} --no-texts",
    "export run --student words --out small",
    "export run --student words --out second/model",
    "cascade run OFF second --out small",
    "cascade run OFF second --out run/model",
    "predict run posts.csv --out run/scored.csv",
]
PLACES = [
    "run/notes.txt",
    "run/mistakes.csv",
    "run/run.json",
    "run/rows.json.gz",
    "run/model/README.md",
    "run/model/mine.txt",
    "run/model/members/2/mine.txt",
    "small/README.md",
    "small/members/1/1/mine.txt",
    "small/levels",
    "small/levels/1/README.md",
    "second/model/flagging.json",
]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from(COMMANDS), min_size=1, max_size=2),
    st.sets(st.sampled_from(PLACES), min_size=1, max_size=2),
)
def test_a_user_s_files_survive_any_command(template, tmp_path_factory, cli, commands, places):
    with contextlib.chdir(shutil.copytree(template, tmp_path_factory.mktemp("any") / "home")):
        mine = [Path(it) for it in places if not any(it.startswith(f"{other}/") for other in places)]
        for path in mine:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("mine")
        for command in commands:
            before, done = checksums(Path()), cli(*command.split())
            assert done.status == 0 or (done.status == 2 and checksums(Path()) == before), done.err
            assert [path.read_text() for path in mine] == ["mine"] * len(mine)


@pytest.mark.parametrize(
    "command",
    [
        f"{TRAIN} --extra run/mistakes.csv",
        f"{TRAIN} --test link.csv",
        "predict run posts.csv --out=~/posts.csv",
        "predict run ~/posts.csv --out run/../posts.csv",
        "predict run run/mistakes.csv --out link.csv",
        "predict run own.toml --out posts.csv",
        "export run --student words --out second/model",
    ],
)
def test_no_command_replaces_an_input_or_another_run_s_model(home, cli, command):
    Path("link.csv").symlink_to("run/mistakes.csv")
    Path("own.toml").write_text('train = "posts.csv"')
    before, done = checksums(home), cli(*command.split())
    assert (done.status, "--out" in done.err, checksums(home)) == (2, True, before), done.err


def test_standard_input_is_an_input_too(home):
    with Path("posts.csv").open() as posts:
        command = [sys.executable, "-m", "brickbat", "predict", "run", "-", "--out", "posts.csv"]
        assert subprocess.run(command, stdin=posts, capture_output=True).returncode == 2


def test_a_rerun_clears_its_own_stale_files_around_the_user_s(home, cli):
    Path("run/model/members/2/mine.txt").write_text("mine")
    assert cli(*TRAIN.split()).status == 0
    assert [it.name for it in Path("run/model/members/2").iterdir()] == ["mine.txt"]


@pytest.mark.parametrize("cut_at", range(0, 14, 3))
def test_an_interrupted_save_leaves_one_whole_model(home, monkeypatch, cut_at):
    model, moves, replace_file = brickbat.load("second"), itertools.count(), Path.replace

    def interrupted(source, target):
        if next(moves) == cut_at:
            raise KeyboardInterrupt
        return replace_file(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with suppress(KeyboardInterrupt):
        model.save("small")
    assert brickbat.load("small").classes_.tolist() == (["x", "y"] if cut_at else ["NOT", "OFF"])
    assert not list(home.rglob("*.partial"))


def test_two_writers_of_one_output_do_not_collide(home, cli):
    with suppress(EOFError), writing_folder("small", MODEL), writing_file(Path("out.csv")):
        refusals = [
            cli(*it.split()).err for it in ("export run --out small", "predict run posts.csv --out out.csv")
        ]
        raise EOFError
    assert all("another run is writing" in it for it in refusals)


def test_a_replaced_file_keeps_its_mode_and_a_killed_command_s_draft_is_cleared(home, cli):
    Path("out.csv").touch(0o600)
    Path("run/mistakes.csv").chmod(0o600)
    Path(".out.csv.partial/work").mkdir(parents=True)
    Path(".out.csv.partial/work/out.csv").write_text("half")
    assert [cli(*it.split()).status for it in ("predict run posts.csv --out out.csv", TRAIN)] == [0, 0]
    assert [Path(it).stat().st_mode & 0o777 for it in ("out.csv", "run/mistakes.csv")] == [0o600] * 2
    assert not list(home.rglob("*.partial"))


def test_a_run_of_format_1_can_be_rerun_unless_a_file_was_edited(home, cli):
    shutil.rmtree("run")
    for file in shutil.copytree(Path(__file__).parent / "stored" / "format-1" / "run", Path("run")).rglob(
        "*"
    ):
        os.utime(file, (1e9, 1e9 + 60 * (file.name == "mistakes.csv")))
    assert "mistakes.csv: this file has changed" in cli(*TRAIN.split()).err
    Path("run/mistakes.csv").unlink()
    assert cli(*TRAIN.split()).status == 0
    assert [it.name for it in Path("run/model/members").iterdir()] == ["1"]


@pytest.mark.parametrize("name", ["model/flagging.json", "rows.json.gz"])
def test_export_checks_what_it_reads(home, cli, name):
    content = Path("run", name).read_bytes()
    Path("run", name).write_bytes(
        content + b" " if name.endswith("json") else gzip.compress(gzip.decompress(content))
    )
    assert "missing or damaged" in cli("export", "run", "--student", "words", "--out", "new").err


@pytest.mark.skipif(os.name != "posix", reason="it limits the size of files")
@pytest.mark.parametrize("suffix", ["xlsx", "csv", "parquet", "jsonl.zst"])
def test_a_full_disk_is_one_line(home, suffix):
    import resource

    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (2000, 2000))
    command = [
        sys.executable,
        "-B",
        "-m",
        "brickbat",
        "predict",
        "small",
        "posts.csv",
        "--out",
        f"out.{suffix}",
    ]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit)
    assert (done.returncode, "Traceback" in done.stderr, list(home.glob("*out*"))) == (1, False, []), (
        done.stderr
    )


def test_labels_that_the_terminal_cannot_show(home):
    Path("ru.csv").write_text("text,label\nдобрый день,норма\nты дурак,грубость\n", "utf-8")
    command = [sys.executable, "-m", "brickbat", "check", "ru.csv"]
    assert (
        subprocess.run(
            command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True
        ).returncode
        == 0
    )
