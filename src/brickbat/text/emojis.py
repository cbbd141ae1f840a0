"""Emoji and emoticons."""

import re
from collections.abc import Callable
from functools import lru_cache

import regex

_PICTURE = (
    r"[\p{Extended_Pictographic}\p{Emoji_Modifier}][\p{Emoji_Modifier}\ufe0e\ufe0f\U000e0020-\U000e007f]{0,8}"
)
# One emoji as it is drawn: a flag, a keycap, or pictures and their joiners. Bare ©, ® and ™ are text.
EMOJI = (
    r"\p{Regional_Indicator}{1,2}|[0-9#*]\ufe0f?\u20e3"
    rf"|(?![©®™](?!\ufe0f)){_PICTURE}(?:\u200d{_PICTURE}){{0,7}}\u200d?"
)
_EMOJI = regex.compile(EMOJI)
# Finding the few stretches that could hold one is several times faster than trying EMOJI everywhere.
_SYMBOLS = re.compile(r"[^\x00-\xa8\xaf-\u200c\u200e-\u203b][^\x00-\xa8]*")
_KEYCAP = "\u20e3"

_EMOTICON = re.compile(
    r"""
    [:;=<^xX]
    (?:
        (?<=[:;]) (?<![\d:;].) '?-? (?:\)++|\(++)                # may touch a word: "thanks:)"
      | (?<=[:;=]) (?<!\S.) '?-? (?:[()]++|[DPp]++|[\][/\\|*Oo])
      | (?<=<) (?<!\S.) /?3++ (?![.,]\d)
      | (?<=[xX]) (?<!\S.) D++
      | (?<=\^) (?<!\S.) [_.-]*+\^
    )
    (?=[\s.,!?:;]|$)
    """,
    re.VERBOSE,
)
_FACE = re.compile(r"(?<!\S)(?:-_++-|[oO]_++[oO]|T_++T|>_++<|;_++;)(?=[\s.,!?]|$)")


def drop_emoticons(text: str) -> str:
    text = _EMOTICON.sub("", text)
    return _FACE.sub("", text) if "_" in text else text


def drop_emoji(text: str) -> str:
    return text if text.isascii() else _replace_emoji(text, lambda _: " ")


def emoji_to_words(text: str) -> str:
    return text if text.isascii() else _replace_emoji(text, lambda match: _describe(match[0]))


def _replace_emoji(text: str, replacement: "Callable[[regex.Match[str]], str]") -> str:
    if _KEYCAP in text:
        return str(_EMOJI.sub(replacement, text))
    return _SYMBOLS.sub(lambda symbols: _EMOJI.sub(replacement, symbols[0]), text)


@lru_cache(maxsize=8192)
def _describe(picture: str) -> str:
    import emoji

    names = emoji.demojize(picture, delimiters=(" ", " "))
    return f" {' '.join(names.replace('_', ' ').split())} "
