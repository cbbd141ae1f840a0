"""Texts to token numbers."""

from collections.abc import Sequence
from typing import Any

_TEXTS_AT_ONCE = 4096


def start_and_end(tokens: list[int], limit: int) -> list[int]:
    return tokens if len(tokens) <= limit else tokens[: limit // 2] + tokens[-(limit // 2) :]


def encode(tokenizer: Any, texts: Sequence[str], limit: int) -> list[list[int]]:
    """Each text's tokens from a `tokenizers.Tokenizer`, at most `limit` of them."""
    tokenizer.encode_special_tokens = True  # A user's "</s>" or "[SEP]" is text like any other.
    return [
        start_and_end(encoding.ids or [0], limit)
        for start in range(0, len(texts), _TEXTS_AT_ONCE)
        for encoding in tokenizer.encode_batch_fast(list(texts[start : start + _TEXTS_AT_ONCE]))
    ]
