"""From a trained transformer to an ONNX graph that is known to answer as it does."""

import io
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import as_file, files
from itertools import chain, cycle, islice

import numpy as np
import torch
from torch import Tensor, nn

from brickbat.arrays import Floats
from brickbat.corpora.loading import load_corpus
from brickbat.inference.graphs import Graph, TokenGraph
from brickbat.inference.network import Network
from brickbat.inference.packing import Padded, Tokens
from brickbat.inference.predictor import Predictor
from brickbat.inference.quantised import Int8Embedding
from brickbat.inference.transformer import TransformerModel
from brickbat.members.fine_tuning import TransformerSettings
from brickbat.notes import Note, tell

#: The root mean square error that int8 may add to the logits: a share of their spread, and a little more.
_SHARE_OF_SPREAD, _LEEWAY = 0.1, 0.02


def calibration_sample(model: TransformerModel) -> list[list[int]]:
    """Which channels are large is a trait of the encoder.

    One sample lets every corpus share frozen layers.
    """
    return sorted(model.tokenizer.encode(_bundled_posts(), min(48, model.network.token_limit)), key=len)


@cache
def _bundled_posts() -> Sequence[str]:
    with as_file(files("brickbat") / "demo.csv") as path:
        return load_corpus(path).texts[::12]


def portable(
    build: Callable[[], TransformerModel], texts: Sequence[str], settings: TransformerSettings
) -> Predictor:
    """In int8 if that holds on `texts`, else in floats, else in torch.

    `build` gives a new copy on the CPU.
    """
    cause = "its answers differ"
    for int8 in (True, False) if settings.int8 else (False,):
        model = build()
        network, limit = model.network.float(), min(model.network.token_limit, 512)
        network.precision = torch.float32
        sample = model.tokenizer.encode(texts, 64)
        # On a short text, an encoder may skip its sliding window.
        sample.append(list(islice(cycle(chain.from_iterable(sample)), limit)))
        expected = network.logits(sample)
        try:
            if int8 and not _quantise(model):
                continue
            graph = _traced(network, sample[0] if network.bert_shaped else sample[-1])
            config = network.encoder.config.to_json_string().encode()
            saved = TokenGraph(graph, model.tokenizer, network.token_limit, network.head.out_features, config)
            if not _agree(saved.logits(sample), expected, _SHARE_OF_SPREAD * int8):
                continue
        except Exception as error:  # The exporter, ONNX Runtime and each encoder have errors of their own.
            cause = str(error).strip().partition("\n")[0]
            continue
        if settings.int8 and not int8:
            tell(
                Note(
                    f"{settings.model} changes too much in int8, so it is saved in floats: larger, "
                    "and slower."
                )
            )
        return saved
    tell(Note(f"ONNX cannot hold {settings.model} ({cause}), so predicting with it needs the train extra."))
    return build()


def _quantise(model: TransformerModel) -> bool:
    encoder = model.network.encoder
    if type(words := encoder.get_input_embeddings()) is nn.Embedding:
        encoder.set_input_embeddings(Int8Embedding(words))
    return model.network.quantise(calibration_sample(model))


def _agree(found: Floats, expected: Floats, share: float) -> bool:
    errors = np.sqrt(((found - expected) ** 2).mean(axis=1))
    bound = _LEEWAY + share * np.sqrt(expected.var(axis=0).mean())
    return bool(np.sqrt((errors**2).mean()) <= bound and errors.max() <= 5 * bound)


class _Unpadded(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: Tensor) -> Tensor:
        return self._from_head(0, self.network.lower_states(ids, Padded(None)))

    def _from_head(self, at: int, states: Tensor) -> Tensor:
        """Only the texts that an exit is unsure of go on."""
        network = self.network
        states, read = network.up_to_head(at, states, Padded(None))
        logits: Tensor = network.heads()[at](read)
        if network.exits is None or at == len(network.exits.heads):
            return logits
        return network.exits.answer(at, logits, lambda rows: self._from_head(at + 1, states[rows]))


def _traced(network: Network, tokens: Tokens) -> Graph:
    content = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _Unpadded(network).eval(),
            (torch.tensor([tokens] * 2),),
            content,  # type: ignore[arg-type]
            input_names=["ids"],
            dynamic_axes={"ids": {0: "texts", 1: "tokens"}},
            opset_version=20,
            do_constant_folding=False,  # The weights keep their names, for a GPU to find them by.
            autograd_inlining=False,
            dynamo=False,  # Tracing takes a second, where the dynamo exporter takes many.
        )
    return Graph(content.getvalue())
