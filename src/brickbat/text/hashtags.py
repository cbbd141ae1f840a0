"""Hashtags as plain words."""

import re
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import Any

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
