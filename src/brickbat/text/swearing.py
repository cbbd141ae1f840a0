"""Common English swear words, plain or disguised. Slurs are not listed."""

import re
from functools import lru_cache
from itertools import product

from brickbat.text.lookalikes import undo_lookalikes

# Commonest first: the order settles what "c***" stands for.
_ENDINGS = {
    "fuck": "s ed er ers ing in off up wit wits face head heads",
    "shit": "s ty e ted ting head heads hole holes show storm bag bags post",
    "bitch": "es ed ing in y",
    "ass": "es hole holes hat hats wipe wipes",
    "cunt": "s",
    "dick": "s head heads",
    "damn": "ed it",
    "piss": "ed es ing",
    "pussy": "",
    "pussies": "",
    "cock": "s sucker suckers",
    "crap": "py",
    "bastard": "s",
    "motherfuck": "er ers ing in",
    "clusterfuck": "",
    "bullshit": "ter ting",
    "horseshit": "",
    "batshit": "",
    "dipshit": "s",
    "dumbass": "es",
    "jackass": "es",
    "smartass": "",
    "badass": "",
    "arse": "s hole holes",
    "goddamn": "ed it",
    "dammit": "",
    "hell": "",
    "prick": "s",
    "twat": "s",
    "wank": "er ers ing",
    "tosser": "s",
    "bollocks": "",
    "bugger": "s ed",
    "douche": "s bag bags",
    "tits": "",
    "slut": "s ty",
    "whore": "s",
}
_RESPELLINGS = {"fuck": "fck fuk fcuk fvck fuq fuuck phuck", "bitch": "btch biatch biotch", "ass": "azz"}
_ABBREVIATIONS = ("wtf", "stfu", "gtfo", "ffs", "mofo")

_FORMS = [stem + ending for stem, endings in _ENDINGS.items() for ending in ("", *endings.split())]
_PLAIN_FORM = {form: form for form in _FORMS} | {
    form.replace(stem, respelling): form
    for stem, respellings in _RESPELLINGS.items()
    for respelling in respellings.split()
    for form in _FORMS
    if stem in form
}
_LONGEST_FORM = max(map(len, _PLAIN_FORM))
_LONGEST_TOKEN = 280

_MASKS = "*#%"
_STANDS_FOR = dict(zip("013457@$!+", ["o", "il", "e", "a", "s", "t", "auo", "s", "i", "t"], strict=True))
_TOKEN = re.compile(r"[\w@$!+*#%]++")
_STRETCHED = re.compile(r"([a-z$])\1{2,}")
_RUN = re.compile(r"((.)\2*)")
_DOMAIN = re.compile(r"\.\w")
_SPELT_OUT = re.compile(r"(?<![\w'’])[A-Za-z](?:[ ._*-][A-Za-z](?![^\W_]|['’])){2,}+")
# The whole run of letters must be accounted for, or "c l a s s" would swear.
_SPELT_OUT_PHRASE = re.compile(rf"(a|i|u|ura)??({'|'.join(_FORMS)})(u|you|it|this)?", re.IGNORECASE)
_SWEARING = re.compile(
    rf"fuck|bitch|\bshit(?!ake|su|zu)|(?<!\bmi)shits?\b|\b(?:{'|'.join([*_FORMS, *_ABBREVIATIONS])})\b"
)


def swears(text: str) -> bool:
    """Whether the text holds a swear word: inflected, in a compound or disguised."""
    return bool(_SWEARING.search(unmask_swear_words(undo_lookalikes(text)).lower().replace("_", " ")))


def unmask_swear_words(text: str) -> str:
    """Write "f*ck", "sh1t", "fuuuck" and "f u c k" plainly, in the case they came in."""
    return _TOKEN.sub(_unmask_token, _SPELT_OUT.sub(_join_letters, text))


def _join_letters(match: re.Match[str]) -> str:
    phrase = _SPELT_OUT_PHRASE.fullmatch(match[0][::2])
    return " ".join(filter(None, phrase.groups())) if phrase else match[0]


def _unmask_token(match: re.Match[str]) -> str:
    token = match[0]
    is_address = "@" in token and _DOMAIN.match(match.string, match.end())
    return token if is_address or len(token) > _LONGEST_TOKEN else _unmask(token)


@lru_cache(maxsize=32768)
def _unmask(token: str) -> str:
    word = token.lstrip("*#!_")
    start = len(token) - len(word)
    # Stars on both sides are emphasis, and one after a whole word is a footnote.
    starred = token.startswith("*") or word.rstrip("*!").lower() in (*_FORMS, "as")
    word = word.rstrip("!_*" if starred else "!_")
    if word[:-1].isalnum():
        word = word.rstrip("#%")
    plain = _plain_form(word.lower()) if word.isascii() else None
    if plain is None or plain == word.lower():
        return token
    if word.isupper():
        plain = plain.upper()
    elif word[0].isupper():
        plain = plain.capitalize()
    return token[:start] + plain + token[start + len(word) :]


def _plain_form(word: str) -> str | None:
    letters = sum(map(str.isalpha, word))
    if not letters or letters < sum(map(str.isdigit, word)):
        return None
    for spelling in _unstretched(word):
        if spelling.isalpha():
            found = spelling if spelling in _PLAIN_FORM else None
        else:
            found = next((form for form in _PLAIN_FORM if _disguises(spelling, form)), None)
        if found:
            return _PLAIN_FORM[found]
    return None


def _unstretched(word: str) -> list[str]:
    """The spellings in which each run of three or more letters is one or two."""
    runs = [(one, one * 2) if _STRETCHED.match(run) else (run,) for run, one in _RUN.findall(word)]
    if len(runs) > _LONGEST_FORM or sum(len(choices) > 1 for choices in runs) > 5:
        return []
    return ["".join(parts) for parts in product(*runs)]


def _disguises(word: str, form: str) -> bool:
    if len(word) != len(form):
        return False
    # Beside a mask, as in "f@#$", any symbol but the first hides any letter.
    wild = _MASKS + "@$!" if any(mask in word for mask in _MASKS) else ""
    return all(
        shown == letter or letter in _STANDS_FOR.get(shown, "") or (place > 0 and shown in wild)
        for place, (shown, letter) in enumerate(zip(word, form, strict=True))
    )
