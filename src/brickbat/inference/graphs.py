"""Networks that are saved as ONNX, and so predict without torch or TensorFlow."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from brickbat.arrays import Floats, softmax
from brickbat.batching import batches, grouped
from brickbat.errors import BrickbatError
from brickbat.inference.predictor import Predictor
from brickbat.inference.tokens import SubwordTokenizer
from brickbat.storage import read_json, write_json
from brickbat.text.words import words

# ONNX Runtime reports to Microsoft as it starts, before any call can stop it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

PADDING, UNKNOWN_WORD = 0, 1
_WIDTH_STEP = 16
_TOKENS_PER_BATCH = 1024


class Graph:
    """From a matrix of numbers, a row for each text, to logits."""

    def __init__(self, content: bytes, threads: int = 0) -> None:
        """With 0 threads it uses every core."""
        self.content, self._threads = content, threads
        self._sessions: dict[int, Any] = {}

    def __call__(self, numbers: NDArray[Any]) -> Floats:
        # A session's threads do not survive `fork`, so a child opens its own, and leaves its parent's alone.
        if os.getpid() not in self._sessions:
            import onnxruntime

            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads, options.log_severity_level = self._threads, 3
            self._sessions[os.getpid()] = onnxruntime.InferenceSession(
                self.content, options, ["CPUExecutionProvider"]
            )
        session = self._sessions[os.getpid()]
        return np.asarray(session.run(None, {session.get_inputs()[0].name: numbers})[0])

    def check(self, source: Callable[[NDArray[Any]], Any], samples: Iterable[NDArray[Any]]) -> None:
        """Refuse a graph that answers otherwise than the network that it was made from."""
        for numbers in samples:
            if not np.allclose(self(numbers), source(numbers), rtol=0.01, atol=0.01):
                raise BrickbatError(
                    f"as ONNX, this network gives other answers for a text of {numbers.shape[1]} tokens. "
                    "Choose another model"
                )


def word_batches(
    texts: Sequence[Sequence[int]], order: Iterable[int], size: int
) -> Iterator[tuple[list[int], NDArray[np.int32]]]:
    """Rows and their padded word numbers. A text's padding depends on its own length alone."""
    for alike in grouped(order, lambda row: len(texts[row]) // _WIDTH_STEP):
        width = (len(texts[alike[0]]) // _WIDTH_STEP + 1) * _WIDTH_STEP
        for rows in batches(alike, size, lambda _: 1):
            padded = [[*texts[row], *[PADDING] * (width - len(texts[row]))] for row in rows]
            yield rows, np.array(padded, np.int32)


def predict_words(network: Callable[[Any], Any], texts: Sequence[Sequence[int]], classes: int) -> Floats:
    logits = np.empty((len(texts), classes))
    for rows, numbers in word_batches(texts, range(len(texts)), 128):
        logits[rows] = network(numbers)
    return softmax(logits)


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
        (folder / "network.onnx").write_bytes(self.graph.content)

    @classmethod
    def load(cls, folder: Path, settings: Mapping[str, Any], classes: int) -> Self:
        graph = Graph((folder / "network.onnx").read_bytes(), threads=1)
        return cls(graph, word_numbers(read_json(folder / "words.json")), classes)


@dataclass(frozen=True)
class TokenGraph(Predictor):
    """A transformer. It stays in fp32: ONNX Runtime's dynamic int8 makes an answer depend on its batch."""

    graph: Graph
    tokenizer: SubwordTokenizer
    token_limit: int
    classes: int

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        tokens, logits = self.tokenizer.encode(texts, self.token_limit), np.empty((len(texts), self.classes))
        for alike in grouped(range(len(texts)), lambda row: len(tokens[row])):
            for rows in batches(alike, _TOKENS_PER_BATCH, lambda row: len(tokens[row])):
                logits[rows] = self.graph(np.array([tokens[row] for row in rows], np.int64))
        return softmax(logits)

    def save(self, folder: Path) -> None:
        (folder / "network.onnx").write_bytes(self.graph.content)
        self.tokenizer.save(folder)
        write_json(folder / "limits.json", {"tokens": self.token_limit})

    @classmethod
    def load(cls, folder: Path, settings: Mapping[str, Any], classes: int) -> Self:
        graph = Graph((folder / "network.onnx").read_bytes())
        return cls(graph, SubwordTokenizer.load(folder), read_json(folder / "limits.json")["tokens"], classes)
