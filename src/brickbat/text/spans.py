"""Finding and replacing a post's words in place, with the rest left as it is."""

import re
from collections.abc import Sequence

import regex

from brickbat.text.characters import UNSPACED_SCRIPTS
from brickbat.text.markup import NAME, replace_links

Span = tuple[int, int]

_CHUNK = re.compile(r"\S+")
_MENTION = re.compile(rf"(?<![A-Za-z0-9])(?:@{NAME})+")
_PLACEHOLDER = re.compile(r"\bURL\b")
_LETTER = rf"[\w--[{UNSPACED_SCRIPTS}]]"
# Mentions, hashtags and entities match too, so that their letters are not taken for words.
_WORD = regex.compile(
    rf"[@#&]{_LETTER}+|(?=\p{{L}})(?P<word>{_LETTER}+(?:[*'’]+{_LETTER}+)*|\p{{L}}\p{{M}}*)|{_LETTER}+",
    regex.V1,
)


def word_spans(text: str) -> list[Span]:
    """Where the words are. Mentions, links, hashtags and numbers are not words."""
    return [
        match.span()
        for chunk in _CHUNK.finditer(text)
        if replace_links(chunk[0]) == chunk[0]
        for match in _WORD.finditer(text, *chunk.span())
        if match["word"] not in (None, "URL")
    ]


def replace_spans(text: str, spans: Sequence[Span], replacements: Sequence[str]) -> str:
    """Put a replacement in each span, with the capitals of what stood there."""
    for (start, end), new in sorted(zip(spans, replacements, strict=True), reverse=True):
        old = text[start:end]
        if old.isupper() and len(old) > 1:
            new = new.upper()
        elif old.istitle() and old != "I":
            new = new[:1].upper() + new[1:]
        text = text[:start] + new + text[end:]
    return text


def split_markup(text: str) -> tuple[str, str, str]:
    """A post's mentions, its prose and its links."""
    prose, links = [], []
    for chunk in text.split():
        rest = _PLACEHOLDER.sub("", replace_links(chunk))
        if rest != chunk:
            # Whatever is glued to the link stays with the prose.
            glued = replace_links(chunk).partition("URL")
            links.append(chunk.removeprefix(glued[0].rstrip()).removesuffix(glued[2]) or "URL")
        prose.append(rest)
    joined = " ".join(prose)
    return " ".join(_MENTION.findall(joined)), " ".join(_MENTION.sub(" ", joined).split()), " ".join(links)
