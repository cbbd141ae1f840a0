"""A trained network as an ONNX graph, from texts of one length to logits."""

import io
import warnings

import torch
from torch import Tensor, nn

from brickbat.models.transformer.network import Network
from brickbat.models.transformer.packing import EqualLengths, run_layers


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


def to_onnx(network: Network) -> bytes:
    """This moves the network to the CPU and to fp32."""
    graph = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _Unpadded(network.to("cpu", torch.float32)).eval(),
            (torch.full((2, 5), 3),),
            graph,  # type: ignore[arg-type]
            input_names=["ids"],
            dynamic_axes={"ids": {0: "texts", 1: "tokens"}},
            opset_version=20,
            dynamo=False,  # Tracing takes a second, where the dynamo exporter takes many.
        )
    return graph.getvalue()
