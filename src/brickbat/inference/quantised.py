"""int8 layers, for torch and for ONNX alike. Each token has its own scale, so its batch changes nothing."""

import platform
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor, nn

#: Weights have seven bits, because without VNNI a sum of two products must fit in sixteen.
_LARGEST_WEIGHT = 63
#: GELU gives nothing lower, so its output can use most of a byte for what is above zero.
_GELU_FLOOR, _GELU_ZERO, _EVEN_ZERO = 0.17, 32, 128
#: Of the outputs' own spread. RoBERTa's layers are at about a third of this.
_MOST_ERROR = 0.25

#: Elsewhere torch only imitates int8, which serves to export it but is slower than floats.
FAST_IN_TORCH = platform.machine().lower() in ("x86_64", "amd64") and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]


class Int8Linear(nn.Module):
    whole: Tensor
    scales: Tensor
    bias: Tensor
    smoothing: Tensor | None
    centre: Tensor

    def __init__(self, linear: nn.Linear, inputs: Tensor) -> None:
        """`inputs` are a sample.

        A few of their channels are huge, so each is centred and partly scaled down.
        """
        super().__init__()
        weight, mean = linear.weight.detach().float(), inputs.mean(0)
        after_gelu = linear.in_features > linear.out_features and inputs.min() > -1.01 * _GELU_FLOOR
        self.zero = _GELU_ZERO if after_gelu else _EVEN_ZERO
        smoothing, centre = torch.ones_like(mean), torch.zeros_like(mean)
        if not after_gelu:
            reach = (inputs - mean).abs().amax(0)
            smoothing = reach.clamp(min=float(reach.median()) / 4 + 1e-6) ** -0.5
            centre = mean * smoothing
        scales = (weight / smoothing).abs().amax(1).clamp(min=1e-12) / _LARGEST_WEIGHT
        whole = (weight / smoothing / scales[:, None]).round()
        # The bias makes up for the centring, and for what rounding does to the mean input.
        bias = weight @ mean - whole @ (mean * smoothing - centre) * scales
        bias += 0 if linear.bias is None else linear.bias.detach().float()
        self.register_buffer("whole", whole.T.to(torch.int8).contiguous())
        self.register_buffer("scales", scales)
        self.register_buffer("bias", bias)
        self.register_buffer("smoothing", None if after_gelu else smoothing)
        self.register_buffer("centre", centre)

    def forward(self, states: Tensor) -> Tensor:
        states = states if states.dtype == torch.float32 else states.float()
        if self.smoothing is None:
            step = (states.amax(-1, keepdim=True) / (255 - self.zero)).clamp(min=_GELU_FLOOR / self.zero)
        else:
            states = states * self.smoothing - self.centre
            step = states.abs().amax(-1, keepdim=True) / 127 + 1e-12
        product: Tensor = _Product.apply(states / step, self.whole, self.scales, self)  # type: ignore[no-untyped-call]
        return product * step + self.bias

    @cached_property
    def packed(self) -> Any:
        return torch.ops.onednn.qlinear_prepack(self.whole.T.contiguous(), None)


class _Product(torch.autograd.Function):
    """Rounds the input to bytes, and multiplies it by the weights."""

    @staticmethod
    def forward(_: Any, states: Tensor, whole: Tensor, scales: Tensor, layer: Int8Linear) -> Any:
        rounded = (states.round() + layer.zero).clamp_(0, 255)
        if torch.jit.is_tracing() or not FAST_IN_TORCH:  # type: ignore[attr-defined,no-untyped-call]
            return (rounded - layer.zero) @ whole.float() * scales
        zeros = torch.zeros(len(scales), dtype=torch.long)
        return torch.ops.onednn.qlinear_pointwise(
            rounded.byte(),
            1.0,
            layer.zero,
            layer.packed,
            scales,
            zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )

    @staticmethod
    def symbolic(graph: Any, states: Any, whole: Any, scales: Any, layer: Int8Linear) -> Any:
        one, zero = (
            graph.op("Constant", value_t=it) for it in (torch.tensor(1.0), torch.tensor(layer.zero).byte())
        )
        rounded = graph.op("QuantizeLinear", states, one, zero)
        product = graph.op("com.microsoft::MatMulIntegerToFloat", rounded, whole, one, scales, zero)
        shape = [None] * (states.type().dim() - 1) + [len(layer.scales)]
        return product.setType(states.type().with_sizes(shape))


class Int8Embedding(nn.Module):
    rows: Tensor
    scales: Tensor

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        weight = embedding.weight.detach().float()
        self.register_buffer("scales", weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127)
        self.register_buffer("rows", (weight / self.scales).round().to(torch.int8))

    def forward(self, ids: Tensor) -> Tensor:
        return self.rows[ids].float() * self.scales[ids]


@torch.no_grad()
def quantise(part: nn.Module, run: Callable[[], Tensor]) -> bool:
    """Turn the linear layers of `part` to int8, unless that spoils the rows that `run` gives for a sample."""
    linears = {name: it for name, it in part.named_modules() if type(it) is nn.Linear}
    inputs: dict[str, list[Tensor]] = {}

    def record(name: str, _: Any, given: tuple[Tensor, ...]) -> None:
        inputs.setdefault(name, []).append(given[0].flatten(0, -2).float())

    hooks = [linear.register_forward_pre_hook(partial(record, name)) for name, linear in linears.items()]
    before = run().float()
    for hook in hooks:
        hook.remove()
    for name in list(inputs):
        part.set_submodule(name, Int8Linear(linears[name], torch.cat(inputs.pop(name))))
    if not (held := bool((run() - before).norm() <= _MOST_ERROR * (before - before.mean(0)).norm())):
        for name, linear in linears.items():
            part.set_submodule(name, linear)
    return held


def float_weights(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The weights of the plain layers that int8 ones stand for, from a network's stored tensors."""
    found = dict(stored)
    for name, tensor in stored.items():
        layer, _, kind = name.rpartition(".")
        if kind == "rows":
            found[f"{layer}.weight"] = tensor * stored[f"{layer}.scales"]
        elif kind == "whole":
            weight = (tensor * stored[f"{layer}.scales"]).T
            found[f"{layer}.weight"] = weight * stored.get(f"{layer}.smoothing", 1)
            if f"{layer}.centre" in stored:
                found[f"{layer}.bias"] = stored[f"{layer}.bias"] - weight @ stored[f"{layer}.centre"]
    return found
