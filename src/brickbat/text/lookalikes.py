"""Undoes styled letters, invisible characters and words that mix look-alike letters of two scripts."""

import unicodedata
from functools import cache
from itertools import chain

import regex

from brickbat.text.characters import is_plain

_CYRILLIC_TWINS = dict(zip("авекмнорстухАВЕКМНОРСТУХ", "abekmhopctyxABEKMHOPCTYX", strict=True))
_GREEK_TWINS = dict(zip("αβεικνορτυχΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "abeikvoptuxABEZHIKMNOPTYX", strict=True))
_RARER_TWINS = dict(zip("іјѕԁһӏԛԝІЈЅҺӀԚԜηγωϲϹ", "ijsdhlqwIJSHIQWnywcC", strict=True))
_TO_LATIN = _CYRILLIC_TWINS | _GREEK_TWINS | _RARER_TWINS
_TO_CYRILLIC = {latin: twin for twin, latin in _CYRILLIC_TWINS.items()}
_TO_GREEK = {latin: twin for twin, latin in _GREEK_TWINS.items()}

_LATIN = regex.compile(r"\p{Latin}")
_CYRILLIC = regex.compile(r"\p{Cyrillic}")
_CYRILLIC_OR_GREEK = regex.compile(r"[\p{Cyrillic}\p{Greek}]")
_WORD = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]+")

_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\u0332-\u0337]+")
_NEVER_SPELLING = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\u2061\u2062\u2063\u2064\ufeff"))
_NEEDS_JOINERS = regex.compile(
    r"[[\p{L}\p{M}\p{Extended_Pictographic}\p{Emoji_Modifier}]--[\p{Latin}\p{Cyrillic}\p{Greek}]]", regex.V1
)
_BREAKS_WORDS_INVISIBLY = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_KEYCAP = "\u20e3"

# Normalising takes time quadratic in a run of marks. Unicode's stream-safe format allows 30.
_PILE_OF_MARKS = regex.compile(r"(\p{M}{30})\p{M}+")

# Circled, squared, full-width, mathematical and small capital letters, and ligatures.
_STYLED_RANGES = (
    range(0x1D00, 0x1D23),
    range(0x24B6, 0x24EA),
    range(0xFB00, 0xFB07),
    range(0xFF10, 0xFF1A),
    range(0xFF21, 0xFF5B),
    range(0x1D400, 0x1D6A4),
    range(0x1D7CE, 0x1D800),
    range(0x1F130, 0x1F18A),
    [ord(letter) for letter in "ʙɢʜɪʟɴʀʏꜰꜱℂℊℋℌℍℎℐℑℒℕℙℚℛℜℝℤℨℬℭℯℰℱℳℴ"],
)
_STYLED_NAME = regex.compile(r"(?:LATIN LETTER SMALL CAPITAL|NEGATIVE \w+ LATIN CAPITAL LETTER) ([A-Z])")


def undo_lookalikes(text: str) -> str:
    """The text as it looks, in NFC. Words written wholly in another script are left alone."""
    if text.isascii() or (is_plain(text) and "\ufe0f" not in text):
        return text
    text = _INVISIBLE.sub(_visible_part, _unstyle(text))
    return unmix_scripts(compose(text))


def compose(text: str) -> str:
    return unicodedata.normalize("NFC", _PILE_OF_MARKS.sub(r"\1", text))


def unmix_scripts(text: str) -> str:
    """Write each word that mixes Latin with Cyrillic or Greek look-alikes in one script."""
    if not (_CYRILLIC_OR_GREEK.search(text) and _LATIN.search(text)):
        return text
    latin_text = _is_mostly_latin(text)
    return str(_WORD.sub(lambda match: _unmix_word(match[0], latin_text), text))


def _is_mostly_latin(text: str) -> bool:
    """Letters that cannot be a disguise decide. If they tie, all letters do."""
    latin, other = _LATIN.findall(text), _CYRILLIC_OR_GREEK.findall(text)
    surely_latin = sum(letter not in _TO_CYRILLIC for letter in latin)
    surely_other = sum(letter not in _TO_LATIN for letter in other)
    return (surely_latin, len(latin)) >= (surely_other, len(other))


def _unmix_word(word: str, latin_text: bool) -> str:
    latin, other = set(_LATIN.findall(word)), set(_CYRILLIC_OR_GREEK.findall(word))
    if not (latin and other):
        return word
    to_other = _TO_CYRILLIC if _CYRILLIC.search(word) else _TO_GREEK
    could_be_latin = other <= _TO_LATIN.keys()
    if latin <= to_other.keys() and not (latin_text and could_be_latin):
        return word.translate(str.maketrans(to_other))
    # In Russian text, a Latin name with a Russian ending ("iPhoneом") is no disguise.
    if could_be_latin and (latin_text or word[-1] in latin):
        return word.translate(str.maketrans(_TO_LATIN))
    return word


def _visible_part(match: "regex.Match[str]") -> str:
    """Joiners and selectors are spelling in Persian, Indic scripts and emoji, and noise elsewhere."""
    run = str(match[0])
    before = match.string[match.start() - 1 : match.start()]
    if _BREAKS_WORDS_INVISIBLY.match(before):
        return run
    if _NEEDS_JOINERS.match(before) or match.string.startswith(_KEYCAP, match.end()):
        return run.translate(_NEVER_SPELLING)
    return ""


def _unstyle(text: str) -> str:
    pattern, plain_forms = _styled_letters()
    return str(pattern.sub(lambda match: plain_forms[match[0]], text))


@cache
def _styled_letters() -> tuple["regex.Pattern[str]", dict[str, str]]:
    plain_forms = {"＠": "@", "＃": "#"}
    for styled in map(chr, chain.from_iterable(_STYLED_RANGES)):
        named = _STYLED_NAME.fullmatch(unicodedata.name(styled, ""))
        plain = named[1].lower() if named else unicodedata.normalize("NFKC", styled)
        if plain.isascii() and plain.isalnum():
            plain_forms[styled] = plain
    # The ranges spare most characters the long list. A selector makes an emoji of some squared letters.
    candidates = r"[\u0262-\u029f\u1d00-\u1d22\u2102-\u24e9\ua730\ua731\ufb00-\uff5a\U0001d400-\U0001f189]"
    return regex.compile(rf"{candidates}(?<=[{''.join(plain_forms)}])(?!\ufe0f)"), plain_forms
