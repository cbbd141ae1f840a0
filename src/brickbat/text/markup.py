"""Links, mentions and hashtags. Each pattern starts with a literal, which lets `re` skip ahead quickly."""

import re
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import Any

from brickbat.text.characters import UNSPACED_SCRIPTS

# Chinese or Thai text may follow a link or a name with no space between.
_ENDS_LINK = (
    rf'\s<>"\u2018-\u2027\u2600-\u27bf\u3000-\u303f\uff00-\uff65\U0001f000-\U0001faff{UNSPACED_SCRIPTS}'
)
_LINK_START = (
    r"[hH](?i:ttps?://)"
    r"|[wW](?<![A-Za-z0-9@.].)(?i:ww\.)(?=[A-Za-z0-9])"
    r"|[pP](?i:ic\.twitter\.com/)"
)
_LINK = re.compile(rf"(?:{_LINK_START})[^{_ENDS_LINK}]*[^{_ENDS_LINK}.,;:!?')\]]")
_INDIC_AND_ACCENTS = r"\u0300-\u036f\u0900-\u0963\u0966-\u0dff"
NAME = rf"(?:[A-Za-z0-9_]++|[^\W{UNSPACED_SCRIPTS}]|[{_INDIC_AND_ACCENTS}])++"
_MENTIONS = re.compile(rf"@(?<![^\W{UNSPACED_SCRIPTS}]@){NAME}(?:@{NAME})*+")
_MENTION_RUN = re.compile(rf"(@(?<!\w@){NAME})(?:[\s,]*+@{NAME})++")
_URL_PLACEHOLDER = re.compile(r"URL(?<!\wURL)\b")


def replace_links(text: str, replacement: str = "URL") -> str:
    if "/" not in text and "ww." not in text and "WW." not in text:
        return text
    return _LINK.sub(lambda match: _set_apart(replacement, match), text)


def _set_apart(replacement: str, match: re.Match[str]) -> str:
    glued = match.string[match.start() - 1 : match.start()].isalnum()
    return f" {replacement}" if glued else replacement


def replace_mentions(text: str) -> str:
    return _MENTIONS.sub(_placeholders, text) if "@" in text else text


def _placeholders(match: re.Match[str]) -> str:
    return "@USER" + " @USER" * (match[0].count("@") - 1)


def keep_one_mention(text: str) -> str:
    return _MENTION_RUN.sub(r"\1", text) if text.count("@") > 1 else text


def url_to_http(text: str) -> str:
    return _URL_PLACEHOLDER.sub("HTTP", text)


# Not "C#", "f#ck" or "#1". One match takes a whole chain such as "#one#two".
_HASHTAGS = re.compile(r"#(?<![A-Za-z0-9#]#)#*+(?!\d++\b)\w++(?:#\w++)*+")
_CAMEL_CASE_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")

# Segmenting takes milliseconds a tag, so spam past these limits only loses its hash signs.
_MOST_TAGS = 50
_LONGEST_TAG = 100
_SEGMENTED_LENGTHS = range(6, 41)


def drop_hash_signs(text: str) -> str:
    return _HASHTAGS.sub(lambda match: _without_signs(match[0]), text) if "#" in text else text


def _without_signs(tags: str) -> str:
    return tags.lstrip("#").replace("#", " ")


def split_hashtags(text: str) -> str:
    if "#" not in text:
        return text
    return drop_hash_signs(_HASHTAGS.sub(lambda match: _split(match[0]), text, count=_MOST_TAGS))


def _split(tags: str) -> str:
    if len(tags) > _LONGEST_TAG or not tags.isascii():
        return _without_signs(tags).replace("_", " ")
    return " ".join(map(_segment, _CAMEL_CASE_PART.findall(tags)))


@lru_cache(maxsize=65536)
def _segment(letters: str) -> str:
    if len(letters) not in _SEGMENTED_LENGTHS or letters.isdigit():
        return letters
    # Cutting the original keeps its case, which the segmenter drops.
    cuts = accumulate(map(len, _segmenter().segment(letters)), initial=0)
    return " ".join(letters[start:end] for start, end in pairwise(cuts))


@cache
def _segmenter() -> Any:
    from wordsegment import Segmenter

    segmenter = Segmenter()
    segmenter.load()
    return segmenter
