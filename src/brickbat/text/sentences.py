"""Cutting a text into sentences, and a long one into overlapping windows."""

import re

#: In UTF-8 bytes: a post fits in one window, and no tokenizer makes more than 512 tokens of one.
WINDOW = 480
_OVERLAP = 80
_LONGEST_WORD = 40


def split_windows(text: str) -> list[str]:
    data = text.encode(errors="replace")
    if len(data) <= WINDOW:
        return [text]
    windows, start = [], 0
    while start + WINDOW < len(data):
        limit = start + WINDOW
        end = space if (space := data.rfind(b" ", limit - _LONGEST_WORD, limit)) > 0 else limit
        windows.append(data[start:end])
        back = end - _OVERLAP
        start = space + 1 if (space := data.find(b" ", back, back + _LONGEST_WORD)) > 0 else back
    return [window.decode(errors="ignore") for window in (*windows, data[start:])]


# A stop ends a sentence before a space or a capital. Chinese stops and line breaks always do.
_END = re.compile(
    r"([.!?…؟।。！？\n\r](?:(?<=[。！？\n\r])|[\"”’')]{0,2}(?=\s)|(?<=[a-z]{2}.)(?=[A-Z][a-z]))\s*)"
)
# A letter outside mentions and links, or a picture.
_SAYS_SOMETHING = re.compile(r"(?<![@\w/.])(?!URL\b|https?:)[^\W\d_]|[^\x00-\u2027]").search


def split_sentences(text: str) -> list[str]:
    """The sentences of a text that has several. One that runs on is cut into windows."""
    pieces = _END.split(text)
    if len(pieces) < 4 and len(text) <= WINDOW and (len(pieces) == 1 or not pieces[2]):
        return []
    sentences = list(filter(_SAYS_SOMETHING, map(str.__add__, pieces[::2], [*pieces[1::2], ""])))
    if len(text) > WINDOW:
        sentences = [window for sentence in sentences for window in split_windows(sentence)]
    return sentences if len(sentences) > 1 else []
