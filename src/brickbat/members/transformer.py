"""The transformer member: RoBERTa, BERT and any other Hugging Face encoder."""

import io
import warnings
from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from brickbat.cache import Cache
from brickbat.errors import InputError
from brickbat.inference.graphs import Graph, TokenGraph
from brickbat.inference.packing import EqualLengths, run_layers
from brickbat.inference.predictor import Predictor
from brickbat.inference.tokens import SubwordTokenizer
from brickbat.inference.transformer import Network, TransformerModel, read_config, using_threads
from brickbat.machine import keep_freed_memory, threads_per_unit
from brickbat.members.fine_tuning import TransformerSettings, fine_tune
from brickbat.members.member import Lesson, Member
from brickbat.pretrained import find_pretrained, hardware, revision
from brickbat.storage import digest


class Transformer(Member[TransformerSettings]):
    schema = TransformerSettings
    libraries: ClassVar[tuple[str, ...]] = ("torch", "transformers", "tokenizers")
    takes_focal_loss = True
    cost = 40.0
    start_up = 3.0

    def prepare(self) -> Any:
        folder = find_pretrained(self.settings.model)
        read_config(folder)
        SubwordTokenizer.pretrained(folder)
        return revision(folder)

    def hardware(self) -> str | None:
        return f"{hardware()} {threads_per_unit()}"

    def cheaper_settings(self) -> dict[str, Any]:
        """One trained layer, on the same frozen layers and so on the same cache."""
        depth = read_config(find_pretrained(self.settings.model)).num_hidden_layers
        depth = min(depth, self.settings.layers or depth)
        trained = self.settings.trained_layers
        return {"layers": depth if trained == "all" else max(0, depth - trained) + 1, "trained_layers": 1}

    def _pretrained(self, classes: int) -> TransformerModel:
        folder = find_pretrained(self.settings.model)
        return TransformerModel(
            Network(folder, asdict(self.settings), classes), SubwordTokenizer.pretrained(folder)
        )

    def fit(self, lesson: Lesson) -> Predictor:
        return self._fine_tuned(lesson)

    def _fine_tuned(self, lesson: Lesson) -> TransformerModel:
        keep_freed_memory()
        with using_threads(lesson.threads), torch.random.fork_rng():
            torch.manual_seed(lesson.seed)
            model = replace(self._pretrained(lesson.outputs), threads=lesson.threads)
            network, encode = model.network, model.tokenizer.encode
            if network.device.type == "cpu":  # A GPU computes the frozen layers faster than a disk reads.
                files = revision(find_pretrained(self.settings.model))
                machine = [
                    str(network.precision),
                    torch.get_num_threads(),
                    *map(version, Transformer.libraries),
                ]
                network.cache = Cache("frozen"), digest([files, network.frozen_layers, machine]).encode()
            texts = encode(lesson.examples.texts, min(self.settings.max_tokens, network.token_limit))
            validation = encode(lesson.validation.texts if lesson.validation else (), network.token_limit)
            fine_tune(network, self.settings, lesson, texts, validation)
        return model

    def pool(self, checkpoints: Sequence[Path], classes: int) -> list[Predictor] | None:
        parts = [checkpoints] if self.settings.average == "weights" else [[folder] for folder in checkpoints]
        return [self._pretrained(classes).averaging(part) for part in parts]


class OnnxTransformer(Transformer):
    """Saved as ONNX, so that it predicts without torch."""

    libraries = (*Transformer.libraries, "onnxruntime")
    start_up = 5.0

    def prepare(self) -> Any:
        if SubwordTokenizer.pretrained(find_pretrained(self.settings.model)).files:
            raise InputError(
                f"{self.settings.model}: its tokenizer needs transformers. Choose another --student."
            )
        return super().prepare()

    def fit(self, lesson: Lesson) -> Predictor:
        model = self._fine_tuned(lesson)
        graph = to_onnx(model.network)
        return TokenGraph(graph, model.tokenizer, model.network.token_limit, lesson.outputs)

    def pool(self, checkpoints: Sequence[Path], classes: int) -> None:
        return None


class _Unpadded(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: Tensor) -> Tensor:
        network, layout = self.network, EqualLengths()
        if network.packed:
            features = run_layers(
                network.layers, network.encoder.embeddings(input_ids=ids), layout, network.pooling
            )
        else:
            features = layout.summarise(network.encoder(input_ids=ids).last_hidden_state, network.pooling)
        logits: Tensor = network.head(features[:, 0])
        return logits


def to_onnx(network: Network) -> Graph:
    """A graph from texts of one length to logits. This moves the network to the CPU and to fp32."""
    network.to("cpu", torch.float32).eval()
    network.device, network.precision, network.cache = torch.device("cpu"), torch.float32, None
    random, longest = np.random.default_rng(0), min(network.token_limit, 512)
    vocabulary = network.encoder.get_input_embeddings().num_embeddings
    samples = [random.integers(5, vocabulary, (2, min(length, longest))) for length in (3, 40, 300, 512)]
    content = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _Unpadded(network).eval(),
            (torch.tensor(samples[-1]),),  # On a short text, an encoder may skip its sliding window.
            content,  # type: ignore[arg-type]
            input_names=["ids"],
            dynamic_axes={"ids": {0: "texts", 1: "tokens"}},
            opset_version=20,
            dynamo=False,  # Tracing takes a second, where the dynamo exporter takes many.
        )
    network.frozen_layers = 0  # Their output would be rounded to bf16, as it is for the cache.
    graph = Graph(content.getvalue())
    graph.check(torch.no_grad()(lambda ids: network(ids.tolist())), samples)
    return graph
