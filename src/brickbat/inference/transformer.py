"""Predicting with a transformer in torch, and its checkpoints."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file, save
from torch import Tensor

from brickbat.arrays import Floats, softmax
from brickbat.devices import minding_memory
from brickbat.errors import BrickbatError
from brickbat.inference.network import Network
from brickbat.inference.predictor import Predictor
from brickbat.inference.quantised import float_weights
from brickbat.inference.tokens import SubwordTokenizer
from brickbat.machine import keep_freed_memory

_TRAINED = "trained.safetensors"

if hasattr(os, "register_at_fork"):
    # OpenMP would wait for ever in the child for threads that only the parent has.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    usual = torch.get_num_threads()
    torch.set_num_threads(count or usual)
    try:
        yield
    finally:
        torch.set_num_threads(usual)


@dataclass(frozen=True)
class TransformerModel(Predictor):
    """It serves training and GPUs. It is saved only in formats 1 and 2, or where ONNX cannot hold it."""

    network: Network
    tokenizer: SubwordTokenizer
    #: A unit's, since sums differ with their number.
    threads: int | None = None
    #: The trained weights, where the network has since turned them to int8.
    trained: dict[str, Tensor] | None = None

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        with using_threads(self.threads), minding_memory():
            return softmax(self.network.logits(self.tokenizer.encode(texts, self.network.token_limit)))

    def checkpoint(self, folder: Path) -> None:
        (folder / _TRAINED).write_bytes(save(self.trained or self.network.stored_weights(trained=True)))

    def save(self, folder: Path) -> None:
        self.checkpoint(folder)
        frozen = self.network.stored_weights(trained=False)
        encoder = {name.removeprefix("encoder."): weight for name, weight in frozen.items()}
        (folder / "model.safetensors").write_bytes(save(encoder))
        self.network.encoder.config.to_json_file(folder / "config.json")
        self.tokenizer.save(folder)

    @classmethod
    def load(cls, folder: Path, settings: Mapping[str, Any], classes: int) -> Self:
        keep_freed_memory()
        network = Network(folder, {**settings, "layers": None}, classes)  # It was cut before it was saved.
        return cls(network, SubwordTokenizer.load(folder)).averaging([folder])

    @classmethod
    def of_graph(cls, graph: bytes, folder: Path, settings: Mapping[str, Any], classes: int) -> Self:
        """A saved graph's network, in floats again."""
        import onnx

        parsed = onnx.load_from_string(graph).graph
        stored = {it.name: torch.tensor(onnx.numpy_helper.to_array(it)) for it in parsed.initializer}
        # The exporter stores equal tensors once.
        copies = (it for it in parsed.node if it.op_type == "Identity" and it.input[0] in stored)
        stored |= {it.output[0]: stored[it.input[0]] for it in copies}
        weights = float_weights({name.removeprefix("network."): it for name, it in stored.items()})
        network = Network(folder, {**settings, "layers": None}, classes, blank=True)
        missing = network.load_state_dict(weights, strict=False).missing_keys
        if needed := [name for name in missing if "pooler" not in name]:  # A graph has only what it reads.
            raise BrickbatError(f"{folder}: the graph has no {needed[0]}, so it needs --device cpu.")
        network.settle()
        return cls(network, SubwordTokenizer.load(folder))

    def averaging(self, checkpoints: Sequence[Path]) -> Self:
        """With the trained weights set to the checkpoints' mean."""
        states = [load_file(folder / _TRAINED) for folder in checkpoints]
        for name, weight in self.network.trained_parameters():
            weight.data = torch.stack([state[name] for state in states]).float().mean(0).to(weight.device)
        self.network.settle()
        return self
