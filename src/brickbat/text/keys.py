"""The key that near-duplicate texts share."""

import re
from collections.abc import Sequence

import regex

from brickbat.text.characters import decode_entities, is_plain, make_harmless
from brickbat.text.lookalikes import compose, undo_lookalikes, unmix_scripts
from brickbat.text.markup import NAME, replace_links

# Unlike cleaning, this takes a mention glued to a word too: anonymised copies of a corpus replace those.
_MENTION = re.compile(rf"@{NAME}")
_URL_PLACEHOLDER = re.compile(r"[uU](?<!\w.)[rR][lL]\b")
# Emoji and typographic punctuation whose UTF-8 was read as Latin-1, where they would pass for letters.
_GARBLED_SYMBOL = re.compile(r"[âïð][\x80-\xbf]{2,3}|[âð][\x80-\x9f]")
_ASCII_NOISE = bytes(code for code in range(128) if not chr(code).isalnum())
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")
_LETTERS_AND_DIGITS = regex.compile(r"\p{L}[\p{L}\p{M}]*|\p{N}+")


def duplicate_keys(texts: Sequence[str]) -> list[str]:
    """Each text without case, mentions, links, punctuation and white space.

    Letters and digits of every script count. A text with none is its own key, trimmed.
    """
    return [_content(text) or make_harmless(text).strip() for text in texts]


def _content(text: str) -> str:
    text = decode_entities(text)
    plain = is_plain(text)
    if not plain:
        text = _INVISIBLE.sub("", undo_lookalikes(_GARBLED_SYMBOL.sub(" ", text)))
    text = _MENTION.sub(" ", replace_links(text.replace("\ufe0f", ""), " "))
    if "url" in text.lower():
        text = _URL_PLACEHOLDER.sub(" ", text)
    if plain:
        return text.encode("ascii", "ignore").translate(None, _ASCII_NOISE).lower().decode()
    # As one long word, an English text also gives up words spelt wholly in look-alikes.
    return compose(unmix_scripts("".join(_LETTERS_AND_DIGITS.findall(text))).casefold())
