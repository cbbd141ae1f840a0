"""BERTAug (Zhang et al., section 3.1.2): a masked language model rewrites random words."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from importlib.metadata import version
from typing import Any, NamedTuple

import regex

from brickbat.balance.rebalancing import Assignment, Resources
from brickbat.balance.substitution import Candidates, Gaps, substitute
from brickbat.batching import batches_by_length
from brickbat.cache import Cache
from brickbat.corpora.targets import Examples
from brickbat.devices import hardware
from brickbat.errors import InputError
from brickbat.pretrained import find_pretrained, load_generator, padded, revision
from brickbat.progress import bar
from brickbat.text.spans import word_spans


def check_model(settings: Mapping[str, Any], resources: Resources) -> None:
    MaskedModel(settings["model"])


def mask_and_fill(assignment: Assignment) -> Examples:
    name, top_k = assignment.settings["model"], assignment.settings["top-k"]
    model = cache(lambda: MaskedModel(name))

    def suggest(texts: Sequence[Gaps]) -> list[Candidates]:
        # Rounding depends on the batch and the hardware, so all the texts make one entry.
        key = [revision(find_pretrained(name)), str(hardware()), version("transformers"), top_k, texts]
        return Cache("mask-fill").value(key, lambda: model().suggest(texts, top_k))

    return substitute(assignment, word_spans, suggest)


_WINDOW = 128  # Tokens. Context beyond this costs much and says little about one word.
_BATCH_TOKENS = 1024
_WHOLE_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")


class _Mask(NamedTuple):
    position: int
    original: str
    candidates: list[str]  # Filled in place.


class _Window(NamedTuple):
    tokens: list[int]
    masks: list[_Mask]


class MaskedModel:
    def __init__(self, name: str) -> None:
        kind = "masked language model"
        self._tokenizer, self._model = load_generator(name, "AutoModelForMaskedLM", kind, hardware()[1])
        if self._tokenizer.mask_token_id is None or not self._tokenizer.is_fast:
            raise InputError(f'"{name}" needs a tokenizer.json with a mask token. Name another {kind}.')

    def suggest(self, texts: Sequence[Gaps], top_k: int) -> list[Candidates]:
        """The `top_k` likeliest words for each span, other than the word that is there."""
        results: list[Candidates] = [[[] for _ in gaps.spans] for gaps in texts]
        windows = [window for pair in zip(texts, results, strict=True) for window in self._windows(*pair)]
        with bar("Filling masks", len(windows)) as advance:
            for batch in batches_by_length(windows, _BATCH_TOKENS, lambda window: len(window.tokens)):
                self._fill(batch, top_k)
                advance(len(batch))
        return results

    @cached_property
    def _words(self) -> dict[int, str]:
        """The tokens that start a word: those that decode with a space before them."""
        tokenizer = self._tokenizer
        anchor, special = tokenizer.mask_token_id, set(tokenizer.all_special_ids)
        size = min(len(tokenizer), self._model.config.vocab_size)
        pairs = [[anchor, token] for token in range(size)]
        decoded = tokenizer.backend_tokenizer.decode_batch(pairs, skip_special_tokens=False)
        words = enumerate(pair.strip().partition(" ")[2] for pair in decoded)
        return {token: word for token, word in words if token not in special and _WHOLE_WORD.fullmatch(word)}

    def _windows(self, gaps: Gaps, candidates: Candidates) -> Iterator[_Window]:
        """The text's tokens with one mask for each span, cut into pieces that the model can take."""
        tokenizer = self._tokenizer
        tokens: list[int] = []
        masks, done = [], 0
        for (start, end), found in zip(gaps.spans, candidates, strict=True):
            tokens += self._encode(gaps.text, done, start)
            masks.append(_Mask(len(tokens), gaps.text[start:end], found))
            tokens.append(tokenizer.mask_token_id)
            done = end
        tokens += self._encode(gaps.text, done, len(gaps.text))

        frame = tokenizer(tokenizer.mask_token)["input_ids"]
        before = frame.index(tokenizer.mask_token_id)
        # RoBERTa's first two positions are unused.
        limit = min(_WINDOW, getattr(self._model.config, "max_position_embeddings", _WINDOW) - 2)
        pieces = -(-len(tokens) // (limit - len(frame) + 1))
        size = -(-len(tokens) // pieces)
        for start in range(0, len(tokens), size):
            if inside := [mask for mask in masks if start <= mask.position < start + size]:
                yield _Window(
                    frame[:before] + tokens[start : start + size] + frame[before + 1 :],
                    [mask._replace(position=mask.position - start + before) for mask in inside],
                )

    def _encode(self, text: str, start: int, end: int) -> list[int]:
        # The space before a mask belongs to the word that fills it.
        piece = text[start:end].rstrip()
        return list(self._tokenizer(piece, add_special_tokens=False, split_special_tokens=True)["input_ids"])

    def _fill(self, windows: list[_Window], top_k: int) -> None:
        import torch

        rows = [row for row, window in enumerate(windows) for _ in window.masks]
        masks = [mask for window in windows for mask in window.masks]

        def keep_masked(module: Any, inputs: Any, output: Any) -> None:
            # Scoring the vocabulary at every position would cost nearly half as much as the encoder.
            output.last_hidden_state = output.last_hidden_state[rows, [mask.position for mask in masks]][None]

        with torch.inference_mode(), self._model.base_model.register_forward_hook(keep_masked):
            logits = self._model(**padded(self._tokenizer, [window.tokens for window in windows])).logits[0]
        tokens = list(self._words)
        # A few spares, since the original and other candidates come back in several cases.
        best = logits[:, tokens].float().topk(min(len(tokens), 3 * top_k + 3)).indices.tolist()
        for mask, places in zip(masks, best, strict=True):
            spellings: dict[str, str] = {}
            for word in (self._words[tokens[place]] for place in places):
                spellings.setdefault(word.casefold(), word)
            spellings.pop(mask.original.casefold(), None)
            mask.candidates.extend(list(spellings.values())[:top_k])
