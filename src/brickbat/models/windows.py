"""Long texts are read in overlapping windows, so that abuse at the end is neither cut off nor diluted."""

from collections.abc import Callable, Sequence

import numpy as np

from brickbat.arrays import Floats

#: In UTF-8 bytes: a post fits in one window, and no tokenizer makes more than 512 tokens of one.
WINDOW = 480
_OVERLAP = 80
_LONGEST_WORD = 40

#: Members know classes only by number. What they make of these tells which class is the harmless one.
BLAND_TEXTS = (
    "The meeting is on Tuesday at ten.",
    "Thanks, that was helpful.",
    "It might rain this afternoon.",
    "I am making soup for lunch.",
    "The train leaves from the second platform.",
    "Good morning, have a nice day.",
    "There is a new book in the library.",
    "We walked along the river.",
)


def split_windows(text: str) -> list[str]:
    data = text.encode()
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


def predict_by_windows(
    predict: Callable[[Sequence[str]], Floats], texts: Sequence[str], harmless: int
) -> Floats:
    """Each text gets the probabilities of its least harmless window."""
    # No character takes more than four bytes, so short texts need not be encoded to be measured.
    long = [row for row, text in enumerate(texts) if len(text) * (1 if text.isascii() else 4) > WINDOW]
    if not long:
        return predict(texts)
    pieces = list(texts)
    places = {}
    for row in long:
        pieces[row], *others = split_windows(texts[row])
        if others:
            places[row] = [row, *range(len(pieces), len(pieces) + len(others))]
            pieces += others
    probabilities = predict(pieces)
    chosen = np.arange(len(texts))
    for row, own in places.items():
        chosen[row] = own[probabilities[own, harmless].argmin()]
    return probabilities[chosen]
