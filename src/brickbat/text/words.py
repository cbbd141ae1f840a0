"""Word-level tokens."""

import re

import regex

from brickbat.text.characters import UNSPACED_SCRIPTS
from brickbat.text.emojis import EMOJI

_PUNCTUATION = r"[!?]|\.\.\."
_ASCII_TOKEN = re.compile(rf"(?<![a-z0-9])@\w+|[a-z0-9]+(?:(?:'|\*+)[a-z0-9]+)*|{_PUNCTUATION}")
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED_SCRIPTS}]]"
_WORD = rf"{_LETTER}(?:{_LETTER}|\p{{M}}|[\u200c\u200d](?=\p{{L}}))*+"
_TOKEN = regex.compile(
    rf"{EMOJI}|(?<!{_LETTER})@(?:{_WORD}|_)++|{_WORD}(?:(?:'|\*++){_WORD})*+|\p{{L}}\p{{M}}*|\p{{N}}|{_PUNCTUATION}",
    regex.V1,
)
_PLAIN_PUNCTUATION = {"’": "'", "…": "...", "！": "!", "？": "?", "؟": "?", "“": '"', "”": '"', "\ufe0f": ""}


def words(text: str) -> list[str]:
    """Lower-case words, mentions, emoji, "!", "?" and "...". Scripts without spaces split per character."""
    text = text.lower()
    if not text.isascii():
        for typographic, plain in _PLAIN_PUNCTUATION.items():
            text = text.replace(typographic, plain)
    return (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text)
