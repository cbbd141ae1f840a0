"""Characters that are damaged or escaped, and the scripts that need rules of their own."""

import html
import re
from html.entities import html5

# For use inside a character class: Thai, Lao, Myanmar, Khmer, kana and Han.
UNSPACED_SCRIPTS = (
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
    r"\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_NOT_PLAIN = re.compile(
    r"[^\x00-\x7f\u2010-\u2027\u2600-\u2775\u2794-\u27bf\ufe0f\U0001f1e6-\U0001f1ff\U0001f300-\U0001faff]"
)
# Stricter than a browser, which reads "pros&notes" as "pros¬es". Exports often escape twice.
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")


def is_plain(text: str) -> bool:
    """Whether a text is only ASCII, typographic punctuation and emoji, so that the slow paths can skip it."""
    return text.isascii() or not _NOT_PLAIN.search(text)


def make_harmless(text: str) -> str:
    """Replace NULs and lone surrogates, which crash tokenisers and file writers."""
    text = text.replace("\0", " ")
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def decode_entities(text: str) -> str:
    return _ENTITY.sub(_decode_entity, text) if "&" in text else text


def _decode_entity(match: re.Match[str]) -> str:
    name = match[1]
    if name.startswith("#"):
        return html.unescape(f"&{name}")
    return html5.get(name) or html5.get(name.lower()) or f"&{name}"


def collapse_whitespace(text: str) -> str:
    return " ".join(text.split())
