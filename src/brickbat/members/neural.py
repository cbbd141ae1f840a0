"""Convolutional and recurrent networks. Only `fit` imports TensorFlow."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from brickbat.arrays import Floats
from brickbat.inference.graphs import PADDING, WordGraph, encode_words, word_numbers
from brickbat.inference.tokens import start_and_end
from brickbat.members.member import EpochSettings, Lesson, Member, VectorSettings
from brickbat.presets import Count, CountOrZero, Positive, Rate
from brickbat.text.vectors import read_vectors, train_vectors, vector_size
from brickbat.text.words import words


@dataclass(frozen=True, kw_only=True)
class NeuralSettings(VectorSettings, EpochSettings):
    vocabulary: Count = 20_000
    dimension: Count = 64
    #: The widths of the convolutions that read the embeddings side by side. Empty for none.
    kernels: tuple[Count, ...] = (3,)
    filters: Count = 64
    #: Max pooling between the convolutions and the recurrent layers.
    pool: Annotated[int, Meta(ge=1, le=8)] = 2
    recurrent: Literal["lstm", "gru"] = "lstm"
    recurrent_layers: CountOrZero = 1
    units: Count = 32
    dense: Count = 32
    dropout: Rate = 0.3
    learning_rate: Positive = 3e-3


#: The embeddings' standard deviation at the start. Pretrained ones get more, so that training keeps them.
_SPREAD, _PRETRAINED_SPREAD = 0.05, 0.3


class Neural(Member[NeuralSettings]):
    schema = NeuralSettings
    libraries = ("tensorflow", "keras", "gensim", "tf2onnx", "onnxruntime")
    takes_focal_loss = True
    cost = 4.0
    start_up = 6.0

    def prepare(self) -> Any:
        return self.settings.vectors_identity()

    def _embeddings(self, numbers: dict[str, int], sentences: Sequence[Sequence[str]], seed: int) -> Floats:
        if path := self.settings.vectors:
            size, vectors = vector_size(path), read_vectors(path, numbers)
        else:
            size = self.settings.dimension
            vectors = train_vectors(sentences, numbers, size, seed)
        spread = _PRETRAINED_SPREAD if path else _SPREAD
        # Words without a vector are drawn like the others, as in Ibrahim et al.
        table = np.random.default_rng(seed).normal(0, spread, (len(numbers) + 2, size))
        if vectors:
            # Raw vectors are long and share one direction, which takes the network epochs to see past.
            centred = np.array(list(vectors.values())) - np.mean(list(vectors.values()), axis=0)
            table[[numbers[word] for word in vectors]] = centred * spread / (centred.std() + 1e-9)
        table[PADDING] = 0
        return table

    def fit(self, lesson: Lesson) -> WordGraph:
        from brickbat.members.keras_training import train_network

        sentences = [words(text) for text in lesson.examples.texts]
        commonest = Counter(chain.from_iterable(sentences)).most_common(self.settings.vocabulary)
        # Words seen once stay unknown, so that the network learns what an unknown word is worth.
        numbers = word_numbers(word for word, count in commonest if count > 1)
        texts = [
            start_and_end(encode_words(numbers, it), self.settings.max_tokens) for it in lesson.examples.texts
        ]
        validation = (
            [encode_words(numbers, it) for it in lesson.validation.texts] if lesson.validation else []
        )
        graph = train_network(
            self.settings, self._embeddings(numbers, sentences, lesson.seed), lesson, texts, validation
        )
        return WordGraph(graph, numbers, lesson.outputs)
