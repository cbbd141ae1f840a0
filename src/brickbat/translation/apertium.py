"""Apertium, the offline default: a rule-based translator that runs as a separate program."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from brickbat.errors import BrickbatError, InputError, unknown_name
from brickbat.progress import bar
from brickbat.storage import content_of
from brickbat.text.characters import collapse_whitespace, make_harmless
from brickbat.translation.translator import FAILED, TOO_LONG, Translation, Translator


class _Pair(NamedTuple):
    package: str
    out: str
    back: str


_PAIRS = {
    "es": _Pair("apertium-eng-spa", "eng-spa", "spa-eng"),
    "ca": _Pair("apertium-eng-cat", "eng-cat", "cat-eng"),
    "gl": _Pair("apertium-en-gl", "en-gl", "gl-en"),
    "eo": _Pair("apertium-eo-en", "en-eo", "eo-en"),
}
_BATCH = 1000
_LONGEST_TEXT = 20_000
# Apertium takes U+FFFF for the end of its input, and says nothing.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f\ufffe\uffff]")


class Apertium(Translator):
    default_pivots = ("es", "ca", "gl")

    def check(self, pivots: Sequence[str]) -> None:
        if self.language != "en":
            raise InputError(
                f'Apertium back-translates English only, and --language is "{self.language}". '
                "Choose another --translator, such as opus-mt or libre:URL."
            )
        for pivot in pivots:
            if pivot not in _PAIRS:
                raise unknown_name("Apertium pivot", pivot, _PAIRS, ", or choose another --translator")
        modes = set(_apertium("-l").stdout.decode().split()) if shutil.which("apertium") else set()
        if missing := [pivot for pivot in pivots if not {_PAIRS[pivot].out, _PAIRS[pivot].back} <= modes]:
            raise InputError(
                f"Back-translation needs Apertium's pairs for {', '.join(missing)}. On Debian or Ubuntu:\n"
                f"  sudo apt install apertium {' '.join(_PAIRS[pivot].package for pivot in missing)}\n"
                "Or choose other --pivots or another --translator."
            )

    def translate(self, texts: Sequence[str], pivot: str, back: bool) -> list[Translation]:
        mode = _PAIRS[pivot].back if back else _PAIRS[pivot].out
        results: list[Translation] = []
        installed = _installation(mode)
        with bar(f"Translating, {mode}", len(texts)) as advance:
            for start in range(0, len(texts), _BATCH):
                batch = texts[start : start + _BATCH]
                # A text's translation depends on those before it, so only whole batches repeat.
                key = ["apertium", installed, batch]
                results += (Translation(*it) for it in self.cache.value(key, partial(_batch, batch, mode)))
                advance(len(batch))
        return results


def _apertium(*arguments: str, text: str = "") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["apertium", *arguments], input=text.encode(), capture_output=True, check=False)


def _batch(texts: Sequence[str], mode: str) -> list[Translation]:
    safe = [collapse_whitespace(_CONTROLS.sub(" ", make_harmless(text))) for text in texts]
    results = iter(_isolating_failures([text for text in safe if 0 < len(text) <= _LONGEST_TEXT], mode))
    return [
        TOO_LONG if len(text) > _LONGEST_TEXT else next(results) if text else Translation() for text in safe
    ]


def _isolating_failures(texts: list[str], mode: str) -> list[Translation]:
    """Halve a batch that loses texts, until the one to blame is alone."""
    if not texts:
        return []
    if results := _run(texts, mode):
        return results
    if not _run(["Hello"], mode):
        raise BrickbatError(f"`echo Hello | apertium -u {mode}` fails. Reinstall Apertium and this pair.")
    if len(texts) == 1:
        return [FAILED]
    half = len(texts) // 2
    return _isolating_failures(texts[:half], mode) + _isolating_failures(texts[half:], mode)


def _run(texts: list[str], mode: str) -> list[Translation] | None:
    # Without blank lines words move between texts, and without -u unknown words gain asterisks.
    done = _apertium("-u", mode, text="\n\n".join(texts) + "\n")
    results = done.stdout.decode(errors="replace").rstrip("\n").split("\n\n")
    # Standard error alone is no failure: some pairs complain of their own rules.
    if done.returncode or len(results) != len(texts) or not done.stdout.strip():
        return None
    return [Translation(collapse_whitespace(result)) for result in results]


def _installation(mode: str) -> list[str]:
    """The program's version, and the contents of the pair's rules, which are released apart from it."""
    prefix = Path(shutil.which("apertium") or "").resolve().parents[1]
    script = Path(
        os.environ.get("APERTIUM_DATADIR") or prefix / "share" / "apertium", "modes", f"{mode}.mode"
    )
    rules = (
        [Path(it) for it in shlex.split(script.read_text("utf-8")) if "/" in it] if script.is_file() else []
    )
    return [mode, _apertium("-V").stdout.decode(), *(content_of(it) for it in rules if it.is_file())]
