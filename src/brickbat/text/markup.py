"""Links and mentions. Each pattern starts with a literal, which lets `re` skip ahead quickly."""

import re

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
