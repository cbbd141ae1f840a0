"""Single cells: as text, as numbers, and guarded against running as spreadsheet formulas."""

import json
import re
from typing import Any

from brickbat.errors import InputError

_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]{1,3})?")
# Apostrophes before a formula are guarded too, so that taking one off restores every text.
# So is a byte-order mark, which the reader drops at the start of a row.
_FORMULA = re.compile(r"'*[=+\-@\t\r\ufeff]")
# JSON can hold half an emoji, as in a truncated tweet. UTF-8 cannot.
_SURROGATE = re.compile("[\ud800-\udfff]")


def cell_text(value: Any) -> str:
    """A cell of any type as text. A missing value is empty, and a whole number has no decimals."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list | dict):
        return cell_text(json.dumps(value, ensure_ascii=False, default=cell_text))
    return str(value)


def as_number(text: str) -> float | None:
    """The value of `0.5`, `0,5` or `50%`; None for anything else."""
    digits = text.strip().replace("−", "-")
    scale = 100 if digits.endswith("%") else 1
    digits = digits.removesuffix("%").rstrip()
    return float(digits.replace(",", ".")) / scale if _NUMBER.fullmatch(digits) else None


def guard(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def shown(text: str) -> str:
    """A value as a message quotes it: on one line, and short."""
    return json.dumps(text if len(text) <= 40 else f"{text[:40]}…", ensure_ascii=False)


def post_text(value: Any, place: str) -> str:
    """A cell as a post. Chat exports store one as a list of pieces, and some corpora as a list of words."""
    if not isinstance(value, list | dict):
        return cell_text(value)
    pieces = [it.get("text") if isinstance(it, dict) else it for it in value]
    if isinstance(value, dict) or not all(isinstance(it, str) for it in pieces):
        raise InputError(
            f"{place}: holds a structure, {shown(cell_text(value))}, and no text. "
            "Give --text the path to the text inside it, with dots between the keys."
        )
    return cell_text((" " if pieces == value else "").join(map(str, pieces)))
