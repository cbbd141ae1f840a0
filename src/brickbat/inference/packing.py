"""Batches without padding, through the modules of a BERT-shaped encoder.

A batch is one (tokens, width) matrix, so the dense layers waste nothing, and a text's result does not
depend on the texts beside it. Only attention needs to know where each text ends.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

Tokens = Sequence[int]

# Every new matrix shape compiles and keeps its own kernels, so the token count is rounded up.
_ROUNDING = 32


class Packing:
    """Where the texts lie in a packed batch. Texts of equal length should be neighbours."""

    def __init__(self, batch: Sequence[Tokens], device: torch.device) -> None:
        self.device = device
        self.lengths = [len(tokens) for tokens in batch]
        self.spare = -sum(self.lengths) % _ROUNDING
        self.runs = [(len(list(same)), length) for length, same in groupby(self.lengths)]
        self.batch = batch

    def join(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat([*parts, parts[0].new_zeros(self.spare, parts[0].shape[-1])])

    def split(self, states: Tensor) -> Sequence[Tensor]:
        """One (tokens, width) matrix for each text."""
        return torch.split(states, [*self.lengths, self.spare])[:-1]

    def embed(self, embeddings: Any) -> Tensor:
        runs = (torch.tensor(list(same), device=self.device) for _, same in groupby(self.batch, len))
        return self.join([embeddings(input_ids=ids).flatten(0, 1) for ids in runs])

    @cached_property
    def _membership(self) -> Tensor:
        """Whether each text (row) owns each token (column). The spare tokens make up one more text."""
        texts = torch.arange(len(self.lengths) + 1)
        owners = texts.repeat_interleave(torch.tensor([*self.lengths, self.spare]))
        return (texts[:, None] == owners).to(self.device)

    def summarise(self, states: Tensor, pooling: str) -> Tensor:
        """One row for each text: its first token, or the mean of its tokens."""
        if pooling == "first":
            return states[torch.tensor([0, *self.lengths[:-1]], device=self.device).cumsum(0)]
        return torch.cat([run.mean(1) for run in self._by_run(states)])

    def _by_run(self, states: Tensor, one_per_text: bool = False) -> list[Tensor]:
        shapes = [(count, 1 if one_per_text else length) for count, length in self.runs]
        sizes = [count * length for count, length in shapes]
        parts = torch.split(states, [*sizes, len(states) - sum(sizes)])
        return [torch.unflatten(part, 0, shape) for part, shape in zip(parts, shapes, strict=False)]

    def attend(self, query: Tensor, key: Tensor, value: Tensor, attention: Any, pooled: bool) -> Tensor:
        """With `pooled` there is one query for each text, not for each token."""
        attend = self.attend_by_run if query.is_cpu else self.attend_masked
        return attend(query, key, value, attention, pooled)

    def attend_by_run(
        self, query: Tensor, key: Tensor, value: Tensor, attention: Any, pooled: bool
    ) -> Tensor:
        """One call for each length: no mask and no wasted work, which suits a CPU."""
        inputs = self._by_run(query.float(), pooled), self._by_run(key.float()), self._by_run(value.float())
        with torch.autocast("cpu", enabled=False):  # On matrices this small, bf16 is four times slower.
            parts = [_attend(*run, attention=attention).flatten(0, 1) for run in zip(*inputs, strict=True)]
        return torch.cat(parts) if pooled else self.join(parts)

    def attend_masked(
        self, query: Tensor, key: Tensor, value: Tensor, attention: Any, pooled: bool
    ) -> Tensor:
        """One call for the whole batch, which suits a GPU."""
        mask = self._membership[:-1] if pooled else self._membership[self._membership.byte().argmax(0)]
        return _attend(query[None], key[None], value[None], attention=attention, mask=mask)[0]


class EqualLengths:
    """The layout of an exported graph: (texts, tokens, width), for texts of one length."""

    def summarise(self, states: Tensor, pooling: str) -> Tensor:
        return states[:, :1] if pooling == "first" else states.mean(1, keepdim=True)

    def attend(self, query: Tensor, key: Tensor, value: Tensor, attention: Any, pooled: bool) -> Tensor:
        return _attend(query, key, value, attention=attention)


def _attend(*inputs: Tensor, attention: Any, mask: Tensor | None = None) -> Tensor:
    heads, dropout = attention.num_attention_heads, attention.dropout.p if attention.training else 0
    query, key, value = (it.view(it.shape[0], it.shape[1], heads, -1).transpose(1, 2) for it in inputs)
    return scaled_dot_product_attention(query, key, value, mask, dropout).transpose(1, 2).flatten(2)


def run_layers(
    layers: Sequence[Any], states: Tensor, layout: Packing | EqualLengths, pooling: str | None = None
) -> Tensor:
    """With `pooling` the last layer computes one row for each text, which is all that a classifier needs."""
    for layer in layers:
        pooled = pooling is not None and layer is layers[-1]
        attention = layer.attention.self
        residual = layout.summarise(states, pooling) if pooling and pooled else states
        if torch.is_autocast_enabled(states.device.type):
            states = states.to(torch.get_autocast_dtype(states.device.type))  # Once, not three times.
        query = attention.query(residual if pooled else states)
        context = layout.attend(query, attention.key(states), attention.value(states), attention, pooled)
        attended = layer.attention.output(context, residual)
        states = layer.output(layer.intermediate(attended), attended)
    return states
