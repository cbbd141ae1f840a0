"""Networks that are saved as ONNX, and so predict without torch or TensorFlow."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from brickbat.arrays import Floats, softmax
from brickbat.batching import batches, grouped
from brickbat.devices import asked_device, gpus
from brickbat.errors import has_extra, require_extra
from brickbat.inference.predictor import Predictor
from brickbat.inference.tokens import SubwordTokenizer
from brickbat.machine import allowed_processors
from brickbat.storage import read_json, write_json
from brickbat.text.words import words

# ONNX Runtime reports to Microsoft as it starts, before any call can stop it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

PADDING, UNKNOWN_WORD = 0, 1
_WIDTH_STEP = 16
_TOKENS_PER_BATCH = 512
GRAPH = "network.onnx"
#: Rows, and the matrix of their numbers.
Batch = tuple[list[int], NDArray[Any]]


class Graph:
    """From a matrix of numbers, a row for each text, to logits."""

    def __init__(self, content: bytes) -> None:
        self.content = content

    @cached_property
    def session(self) -> Any:
        """It has no threads of its own, so it survives `fork`. Callers' threads may share it."""
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        options.enable_mem_pattern = False  # It would keep a plan for every shape of batch.
        return onnxruntime.InferenceSession(self.content, options, ["CPUExecutionProvider"])

    def __call__(self, numbers: NDArray[Any]) -> Floats:
        return np.asarray(self.session.run(None, {self.session.get_inputs()[0].name: numbers})[0])


def run_batches(network: Callable[[Any], Any], work: Iterable[Batch], shape: tuple[int, int]) -> Floats:
    """A batch to each core at a time, which wastes less than sharing out each operator."""
    logits, (rows, inputs) = np.empty(shape), zip(*work, strict=True)
    with ThreadPoolExecutor(len(allowed_processors())) as threads:
        # The first runs here: it opens the session, and is often the only one.
        found = [network(inputs[0]), *threads.map(network, inputs[1:])]
    logits[list(chain.from_iterable(rows))] = np.concatenate(found)
    return logits


def word_batches(texts: Sequence[Sequence[int]], order: Iterable[int], size: int) -> Iterator[Batch]:
    """Rows and their padded word numbers. A text's padding depends on its own length alone."""
    for alike in grouped(order, lambda row: len(texts[row]) // _WIDTH_STEP):
        width = (len(texts[alike[0]]) // _WIDTH_STEP + 1) * _WIDTH_STEP
        for rows in batches(alike, size, lambda _: 1):
            padded = [[*texts[row], *[PADDING] * (width - len(texts[row]))] for row in rows]
            yield rows, np.array(padded, np.int32)


def predict_words(network: Callable[[Any], Any], texts: Sequence[Sequence[int]], classes: int) -> Floats:
    return softmax(run_batches(network, word_batches(texts, range(len(texts)), 128), (len(texts), classes)))


def word_numbers(vocabulary: Iterable[str]) -> dict[str, int]:
    return {word: number for number, word in enumerate(vocabulary, UNKNOWN_WORD + 1)}


def encode_words(numbers: Mapping[str, int], text: str) -> list[int]:
    return [numbers.get(word, UNKNOWN_WORD) for word in words(text)]


@dataclass(frozen=True)
class WordGraph(Predictor):
    graph: Graph
    numbers: dict[str, int]
    classes: int

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        return predict_words(self.graph, [encode_words(self.numbers, it) for it in texts], self.classes)

    def save(self, folder: Path) -> None:
        write_json(folder / "words.json", list(self.numbers))
        (folder / GRAPH).write_bytes(self.graph.content)

    @classmethod
    def load(cls, folder: Path, settings: Mapping[str, Any], classes: int) -> Self:
        graph = Graph((folder / GRAPH).read_bytes())
        return cls(graph, word_numbers(read_json(folder / "words.json")), classes)


@dataclass(frozen=True)
class TokenGraph(Predictor):
    """A transformer. A batch has texts of one length, so nothing is padded."""

    graph: Graph
    tokenizer: SubwordTokenizer
    token_limit: int
    classes: int
    #: The encoder's config.json, with which a GPU can run it. Formats 1 and 2 have none.
    config: bytes = b""
    on_gpu: Predictor | None = None

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        if self.on_gpu:
            return self.on_gpu.predict_proba(texts)
        return softmax(self.logits(self.tokenizer.encode(texts, self.token_limit)))

    def logits(self, tokens: Sequence[Sequence[int]]) -> Floats:
        work = (
            (rows, np.array([tokens[row] for row in rows], np.int64))
            for alike in grouped(range(len(tokens)), lambda row: len(tokens[row]))
            for rows in batches(alike, _TOKENS_PER_BATCH, lambda row: len(tokens[row]))
        )
        return run_batches(self.graph, work, (len(tokens), self.classes))

    def save(self, folder: Path) -> None:
        (folder / GRAPH).write_bytes(self.graph.content)
        self.tokenizer.save(folder)
        write_json(folder / "limits.json", {"tokens": self.token_limit})
        if self.config:
            (folder / "config.json").write_bytes(self.config)

    @classmethod
    def load(cls, folder: Path, settings: Mapping[str, Any], classes: int) -> Predictor:
        if not (folder / GRAPH).exists():
            return _in_torch("A transformer that is not saved as ONNX").load(folder, settings, classes)  # type: ignore[no-any-return]
        content, limit, on_gpu = (
            (folder / GRAPH).read_bytes(),
            read_json(folder / "limits.json")["tokens"],
            None,
        )
        config = path.read_bytes() if (path := folder / "config.json").exists() else b""
        if config and _has_gpu():
            on_gpu = _in_torch("A GPU").of_graph(content, folder, settings, classes)
        return cls(Graph(content), SubwordTokenizer.load(folder), limit, classes, config, on_gpu)


def _has_gpu() -> bool:
    device = asked_device()
    if device in (None, "cpu") or (device == "auto" and not has_extra("train")):
        return False
    require_extra("train", f"--device {device}")
    return bool(gpus())


def _in_torch(purpose: str) -> Any:
    require_extra("train", purpose)
    return resolve_name("brickbat.inference.transformer:TransformerModel")
