"""The Keras member. Only `fit` imports TensorFlow."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from brickbat.arrays import Floats, softmax
from brickbat.models.member import Lesson, Member
from brickbat.models.neural.batching import PADDING, UNKNOWN, batches
from brickbat.models.neural.settings import NeuralSettings
from brickbat.models.onnx_runtime import open_session
from brickbat.models.tokens import start_and_end
from brickbat.storage import read_json, write_json
from brickbat.text.vectors import read_vectors, train_vectors, vector_size, words

#: The embeddings' standard deviation at the start. Pretrained ones get more, so that training keeps them.
_SPREAD, _PRETRAINED_SPREAD = 0.05, 0.3


class Neural(Member[NeuralSettings]):
    schema = NeuralSettings
    libraries = ("keras", "gensim", "tf2onnx")
    takes_focal_loss = True
    cost = 4.0
    start_up = 6.0

    def prepare(self) -> Any:
        return self.settings.vectors_identity()

    def _encode(self, sentence: Sequence[str]) -> list[int]:
        return [self._numbers.get(word, UNKNOWN) for word in sentence]

    def _use_vocabulary(self, vocabulary: Sequence[str]) -> None:
        self._numbers = {word: number for number, word in enumerate(vocabulary, UNKNOWN + 1)}

    def _use_graph(self, graph: bytes) -> None:
        self._graph = graph
        self._session = open_session(graph, threads=1)

    def _embeddings(self, sentences: Sequence[Sequence[str]], seed: int) -> Floats:
        if path := self.settings.vectors:
            size, vectors = vector_size(path), read_vectors(path, self._numbers)
        else:
            size = self.settings.dimension
            vectors = train_vectors(sentences, self._numbers, size, seed)
        spread = _PRETRAINED_SPREAD if path else _SPREAD
        # Words without a vector are drawn like the others, as in Ibrahim et al.
        table = np.random.default_rng(seed).normal(0, spread, (len(self._numbers) + 2, size))
        if vectors:
            # Raw vectors are long and share one direction, which takes the network epochs to see past.
            centred = np.array(list(vectors.values())) - np.mean(list(vectors.values()), axis=0)
            table[[self._numbers[word] for word in vectors]] = centred * spread / (centred.std() + 1e-9)
        table[PADDING] = 0
        return table

    def fit(self, lesson: Lesson) -> None:
        from brickbat.models.neural.training import train_network

        sentences = [words(text) for text in lesson.examples.texts]
        commonest = Counter(chain.from_iterable(sentences)).most_common(self.settings.vocabulary)
        # Words seen once stay unknown, so that the network learns what an unknown word is worth.
        self._use_vocabulary([word for word, count in commonest if count > 1])
        texts = [start_and_end(self._encode(sentence), self.settings.max_tokens) for sentence in sentences]
        validation = (
            [self._encode(words(text)) for text in lesson.validation.texts] if lesson.validation else []
        )
        embeddings = self._embeddings(sentences, lesson.seed)
        self._use_graph(train_network(self.settings, embeddings, lesson, texts, validation))

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        encoded = [self._encode(words(text)) for text in texts]
        logits = np.empty((len(texts), self.classes))
        for rows, numbers in batches(encoded, range(len(texts)), 128):
            logits[rows] = self._session.run(None, {"words": numbers})[0]
        return softmax(logits)

    def save(self, folder: Path) -> None:
        write_json(folder / "words.json", list(self._numbers))
        (folder / "network.onnx").write_bytes(self._graph)

    def load(self, folder: Path) -> None:
        self._use_vocabulary(read_json(folder / "words.json"))
        self._use_graph((folder / "network.onnx").read_bytes())
