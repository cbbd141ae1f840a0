"""The forward pass of a BERT-shaped encoder, and two ways to lay a batch out for it.

On a CPU a batch is one (tokens, width) matrix, so the dense layers waste nothing, and a text's result does
not depend on the texts beside it. Only attention needs to know where each text ends.
"""

from collections.abc import Sequence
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

    def __init__(self, batch: Sequence[Tokens]) -> None:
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
        runs = (torch.tensor(list(same)) for _, same in groupby(self.batch, len))
        return self.join([embeddings(input_ids=ids).flatten(0, 1) for ids in runs])

    def summarise(self, states: Tensor, pooling: str) -> Tensor:
        """One row for each text: its first token, or the mean of its tokens."""
        if pooling == "first":
            return states[torch.tensor([0, *self.lengths[:-1]]).cumsum(0)]
        return torch.cat([run.mean(1) for run in self._by_run(states)])

    def _by_run(self, states: Tensor, one_per_text: bool = False) -> list[Tensor]:
        shapes = [(count, 1 if one_per_text else length) for count, length in self.runs]
        sizes = [count * length for count, length in shapes]
        parts = torch.split(states, [*sizes, len(states) - sum(sizes)])
        return [torch.unflatten(part, 0, shape) for part, shape in zip(parts, shapes, strict=False)]

    def attend(self, query: Tensor, key: Tensor, value: Tensor, attention: Any, pooled: bool) -> Tensor:
        """One call for each length. With `pooled` there is one query for each text, not for each token."""
        inputs = self._by_run(query.float(), pooled), self._by_run(key.float()), self._by_run(value.float())
        with torch.autocast("cpu", enabled=False):  # On matrices this small, bf16 is four times slower.
            parts = [_attend(*run, attention=attention).flatten(0, 1) for run in zip(*inputs, strict=True)]
        return torch.cat(parts) if pooled else self.join(parts)


class Padded:
    """(texts, tokens, width): the layout of a GPU, and without a mask that of an exported graph."""

    def __init__(self, mask: Tensor | None) -> None:
        self.mask = mask

    def summarise(self, states: Tensor, pooling: str) -> Tensor:
        if pooling == "first":
            return states[:, :1]
        if self.mask is None:
            return states.mean(1, keepdim=True)
        return (states * self.mask[..., None]).sum(1, keepdim=True) / self.mask.sum(1)[:, None, None]

    def attend(self, query: Tensor, key: Tensor, value: Tensor, attention: Any, pooled: bool) -> Tensor:
        if torch.onnx.is_in_onnx_export():
            return _FusedAttention.apply(query, key, value, attention)  # type: ignore[no-any-return,no-untyped-call]
        mask = None if self.mask is None else self.mask[:, None, None]
        return _attend(query, key, value, attention=attention, mask=mask)


class _FusedAttention(torch.autograd.Function):
    """Exported as ONNX Runtime's one operator, in place of some thirty."""

    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, attention: Any) -> Tensor:
        return _attend(query, key, value, attention=attention)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, attention: Any) -> Any:
        heads = attention.num_attention_heads
        return graph.op("com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=heads).setType(
            query.type()
        )


def _attend(*inputs: Tensor, attention: Any, mask: Tensor | None = None) -> Tensor:
    heads, dropout = attention.num_attention_heads, attention.dropout.p if attention.training else 0
    query, key, value = (
        torch.unflatten(it, 2, (heads, it.shape[2] // heads)).transpose(1, 2) for it in inputs
    )
    return scaled_dot_product_attention(query, key, value, mask, dropout).transpose(1, 2).flatten(2)


def run_layers(
    layers: Sequence[Any], states: Tensor, layout: Packing | Padded, pooling: str | None = None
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
