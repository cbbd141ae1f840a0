"""A pretrained encoder in torch, cut into frozen and trained layers, with a classification head."""

import os
from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from brickbat.arrays import Floats, softmax
from brickbat.batching import batches_by_length
from brickbat.cache import Cache
from brickbat.errors import InputError
from brickbat.inference.packing import Packing, Tokens, run_layers
from brickbat.inference.predictor import Predictor
from brickbat.inference.tokens import SubwordTokenizer
from brickbat.machine import keep_freed_memory
from brickbat.pretrained import hardware, quiet_transformers

#: Encoders whose layers are BERT's. They run packed and cached; any other runs through its own `forward`.
_BERT_SHAPED = {"bert", "camembert", "roberta", "xlm-roberta"}
_TOKENS_PER_BATCH = 1024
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


class Network(nn.Module):
    def __init__(self, folder: Path, settings: Mapping[str, Any], classes: int) -> None:
        super().__init__()
        self.device, self.precision = hardware()
        self.pooling = settings["pooling"]
        #: Where training keeps the frozen layers' output, and what identifies those layers.
        self.cache: tuple[Cache, bytes] | None = None
        self.encoder = _load_encoder(folder, settings["layers"], settings["dropout"])
        self.packed = self.encoder.config.model_type in _BERT_SHAPED
        self.layers = list(_layer_list(self.encoder))
        self.head = nn.Linear(self.encoder.config.hidden_size, classes)
        # The same start in every fold, so that their weights can be averaged.
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)
        self.trains_embeddings = settings["trained_layers"] == "all" or not self.layers
        self.frozen_layers = 0
        if not self.trains_embeddings:
            self.frozen_layers = max(0, len(self.layers) - int(settings["trained_layers"]))
            self.encoder.requires_grad_(False)
            nn.ModuleList(self.layers[self.frozen_layers :]).requires_grad_(True)
        for module in self.encoder.modules():
            if isinstance(module, nn.Dropout):
                module.p = settings["dropout"]
        self.trained_names = {name for name, weight in self.named_parameters() if weight.requires_grad}
        self._round(lambda weight: not weight.requires_grad)
        self.to(self.device).eval()

    def _round(self, chosen: Any) -> None:
        """Models are stored in bf16, and answer with exactly the weights that are stored."""
        words = self.encoder.get_input_embeddings()
        for module in self.encoder.modules():
            if isinstance(module, nn.Linear | nn.Embedding) and chosen(module.weight):
                kind = self.precision if isinstance(module, nn.Linear) or module is words else torch.float32
                module.weight.data = module.weight.data.bfloat16().to(kind)

    def settle(self) -> None:
        """End training."""
        self._round(lambda weight: weight.requires_grad)
        self.zero_grad()
        self.requires_grad_(False).eval()

    def stored_weights(self, trained: bool) -> dict[str, Tensor]:
        """The trained weights, or all the others, in the precision in which they are saved."""
        rounded = {
            f"encoder.{name}.weight"
            for name, module in self.encoder.named_modules()
            if isinstance(module, nn.Linear | nn.Embedding)
        }
        return {
            name: weight.to("cpu", torch.bfloat16 if name in rounded else weight.dtype).contiguous()
            for name, weight in self.state_dict().items()
            if (name in self.trained_names) == trained
        }

    def trained_parameters(self) -> Iterator[tuple[str, nn.Parameter]]:
        return ((name, weight) for name, weight in self.named_parameters() if name in self.trained_names)

    def forward(self, batch: Sequence[Tokens]) -> Tensor:
        """Logits for texts that are sorted by length."""
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.precision == torch.bfloat16):
            features = self._run_packed(batch) if self.packed else self._run_padded(batch)
        logits: Tensor = self.head(features.float())
        return logits

    def _run_packed(self, batch: Sequence[Tokens]) -> Tensor:
        packing = Packing(batch, self.device)
        if self.frozen_layers:
            states = packing.join(self._frozen_states(batch)).float()
        else:
            states = packing.embed(self.encoder.embeddings)
        return run_layers(self.layers[self.frozen_layers :], states, packing, self.pooling)

    @torch.no_grad()
    def _frozen_states(self, batch: Sequence[Tokens]) -> list[Tensor]:
        found: dict[int, Tensor] = {}
        if self.cache:
            keys = [self.cache[1] + array("i", tokens).tobytes() for tokens in batch]
            for row, key in enumerate(keys):
                if stored := self.cache[0].read(key):
                    flat = torch.frombuffer(bytearray(stored), dtype=torch.bfloat16)
                    found[row] = flat.view(len(batch[row]), -1)
        if missing := [row for row in range(len(batch)) if row not in found]:
            packing = Packing([batch[row] for row in missing], self.device)
            states = run_layers(
                self.layers[: self.frozen_layers], packing.embed(self.encoder.embeddings), packing
            )
            for row, own in zip(missing, packing.split(states.bfloat16()), strict=True):
                found[row] = own
                if self.cache:
                    self.cache[0].write(keys[row], own.cpu().view(torch.uint8).numpy().tobytes())
        return [found[row] for row in range(len(batch))]

    def _run_padded(self, batch: Sequence[Tokens]) -> Tensor:
        width = max(map(len, batch))
        padding = getattr(self.encoder.config, "pad_token_id", None) or 0
        ids = torch.tensor([[*it, *[padding] * (width - len(it))] for it in batch], device=self.device)
        mask = torch.tensor([[at < len(it) for at in range(width)] for it in batch], device=self.device)
        states: Tensor = self.encoder(input_ids=ids, attention_mask=mask.long()).last_hidden_state
        if self.pooling == "first":
            return states[:, 0]
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

    @torch.no_grad()
    def predict(self, texts: Sequence[Tokens]) -> Floats:
        self.eval()
        logits = np.empty((len(texts), self.head.out_features))
        budget = _TOKENS_PER_BATCH * (1 if self.device.type == "cpu" else 4)
        for rows in batches_by_length(range(len(texts)), budget, lambda row: len(texts[row])):
            logits[rows] = self([texts[row] for row in rows]).cpu().numpy()
        return softmax(logits)

    @property
    def token_limit(self) -> int:
        # RoBERTa spends two of its positions on padding.
        return int(getattr(self.encoder.config, "max_position_embeddings", 514)) - 2

    def start_training(self) -> None:
        """Switch dropout on in the trained layers alone: the frozen ones must repeat their output."""
        (self.encoder if self.trains_embeddings else nn.ModuleList(self.layers[self.frozen_layers :])).train()


def read_config(folder: Path) -> Any:
    try:
        config = quiet_transformers().AutoConfig.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{folder}: transformers cannot read this model: {str(error).splitlines()[0]}"
        ) from None
    if config.is_encoder_decoder:
        raise InputError(
            f"{folder}: this is an encoder-decoder. Name an encoder, such as FacebookAI/roberta-base."
        )
    return config


def _load_encoder(folder: Path, layers: int | None, dropout: float) -> Any:
    config = read_config(folder)
    # Named, because a folder's own choice of attention could be a kernel to download and run.
    options: dict[str, Any] = {"attn_implementation": "eager"}
    if config.model_type in _BERT_SHAPED:
        options["add_pooling_layer"] = False
    if layers and layers < config.num_hidden_layers:
        config.num_hidden_layers = layers
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[:layers]
    # Some encoders keep attention's rate as a number, which no module's setting reaches.
    rates = [name for name, it in config.to_dict().items() if "dropout" in name and isinstance(it, float)]
    config.update(dict.fromkeys(rates, dropout))
    return quiet_transformers().AutoModel.from_pretrained(
        folder, config=config, dtype=torch.float32, trust_remote_code=False, **options
    )


def _layer_list(encoder: Any) -> Sequence[nn.Module]:
    """The encoder's layers. Empty where they share their weights, as ALBERT's do."""
    lists = (module for module in encoder.modules() if isinstance(module, nn.ModuleList))
    return next((list(found) for found in lists if len(found) == encoder.config.num_hidden_layers), [])


@dataclass(frozen=True)
class TransformerModel(Predictor):
    network: Network
    tokenizer: SubwordTokenizer
    #: A unit's, since sums differ with their number.
    threads: int | None = None

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        with using_threads(self.threads):
            return self.network.predict(self.tokenizer.encode(texts, self.network.token_limit))

    def checkpoint(self, folder: Path) -> None:
        (folder / _TRAINED).write_bytes(save(self.network.stored_weights(trained=True)))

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

    def averaging(self, checkpoints: Sequence[Path]) -> Self:
        """With the trained weights set to the checkpoints' mean."""
        states = [load_file(folder / _TRAINED) for folder in checkpoints]
        for name, weight in self.network.trained_parameters():
            weight.data = torch.stack([state[name] for state in states]).float().mean(0).to(weight.device)
        self.network.settle()
        return self
