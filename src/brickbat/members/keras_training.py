"""Building and training the Keras networks."""

import contextlib
import logging
import os
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from brickbat.arrays import Floats
from brickbat.errors import BrickbatError
from brickbat.inference.graphs import Graph, predict_words, word_batches
from brickbat.members.member import EarlyStopping, Lesson, check_loss
from brickbat.members.neural import NeuralSettings

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
os.environ["KERAS_BACKEND"] = "tensorflow"

if find_spec("triton"):  # CUDA builds of torch load it late, and after TensorFlow that crashes.
    import_module("triton")

tf = import_module("tensorflow")
keras = import_module("keras")
tf2onnx = import_module("tf2onnx")

for name in ("tensorflow", "tf2onnx"):
    logging.getLogger(name).setLevel(logging.ERROR)

# These are refused once the caller's own program has started TensorFlow, and then its choices stand.
with contextlib.suppress(RuntimeError):
    tf.config.set_visible_devices([], "GPU")  # The networks are small, and the transformers need its memory.
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)


_WORDS = tf.TensorSpec((None, None), tf.int32, name="words")


def build_network(settings: NeuralSettings, embeddings: Floats, classes: int) -> Any:
    """Embeddings, convolutions, bidirectional recurrent layers, and a dense layer (Kovács et al.)."""
    layers = keras.layers
    numbers = keras.Input((None,), dtype="int32")
    states = layers.Embedding(*embeddings.shape, weights=[embeddings])(numbers)
    states = layers.SpatialDropout1D(settings.dropout)(states)
    if settings.kernels:
        convolutions = [
            layers.Conv1D(settings.filters, k, padding="same", activation="relu") for k in settings.kernels
        ]
        states = keras.ops.concatenate([convolution(states) for convolution in convolutions], axis=-1)
        if settings.recurrent_layers:
            states = layers.MaxPooling1D(settings.pool)(states)
    cell = layers.LSTM if settings.recurrent == "lstm" else layers.GRU
    for _ in range(settings.recurrent_layers):
        states = layers.Bidirectional(cell(settings.units, return_sequences=True, use_cudnn=False))(states)
    summary = layers.Dropout(settings.dropout)(layers.GlobalMaxPooling1D()(states))
    return keras.Model(
        numbers, layers.Dense(classes)(layers.Dense(settings.dense, activation="relu")(summary))
    )


def train_network(
    settings: NeuralSettings,
    embeddings: Floats,
    lesson: Lesson,
    texts: Sequence[Sequence[int]],
    validation: Sequence[Sequence[int]],
) -> Graph:
    """Train a network and return it as an ONNX graph from word numbers to logits."""
    keras.utils.set_random_seed(lesson.seed)
    targets = lesson.weighted_targets().astype(np.float32)
    classes, shape = lesson.outputs, targets.shape[1:]
    network = build_network(settings, embeddings, classes)
    if not lesson.examples.targets.exclusive:
        # Learning that most labels are rare would take the first epochs.
        network.layers[-1].bias.assign(np.log(targets.mean(axis=0).ravel() + 1e-6))
    epochs = settings.epochs_for(len(texts))
    steps = epochs * sum(1 for _ in word_batches(texts, range(len(texts)), settings.batch_size))
    optimiser = keras.optimizers.Adam(
        keras.optimizers.schedules.PolynomialDecay(settings.learning_rate, steps, 0)
    )
    optimiser.build(network.trainable_variables)

    def step(numbers: Any, shares: Any) -> Any:
        with tf.GradientTape() as tape:
            log_probabilities = tf.nn.log_softmax(tf.reshape(network(numbers, training=True), (-1, *shape)))
            loss = (
                tf.reduce_sum(shares * lesson.loss.per_row(log_probabilities, tf.exp)) / settings.batch_size
            )
        optimiser.apply(tape.gradient(loss, network.trainable_variables))
        return loss

    train_step = tf.function(step, input_signature=[_WORDS, tf.TensorSpec((None, *shape))], autograph=False)
    logits_of = tf.function(lambda words: network(words), input_signature=[_WORDS], autograph=False)

    validate = partial(predict_words, logits_of, validation, classes)
    random = np.random.default_rng(lesson.seed)
    stopping = EarlyStopping(settings, lesson, validate, network.get_weights, network.set_weights)
    for _ in stopping.epochs(epochs):
        work = list(word_batches(texts, random.permutation(len(texts)), settings.batch_size))
        for index in random.permutation(len(work)):
            rows, numbers = work[index]
            check_loss(float(train_step(numbers, targets[rows])))
    converted, _ = tf2onnx.convert.from_function(logits_of, input_signature=[_WORDS], opset=17)
    graph = Graph(converted.SerializeToString())
    for numbers in (random.integers(len(embeddings), size=(2, it), dtype=np.int32) for it in (16, 256)):
        if not np.allclose(graph(numbers), logits_of(numbers), rtol=0.01, atol=0.01):
            raise BrickbatError("as ONNX, this network gives other answers. Choose other settings")
    keras.backend.clear_session()
    return graph
