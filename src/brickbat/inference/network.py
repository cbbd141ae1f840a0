"""A pretrained encoder in torch, cut into frozen and trained layers, with its heads."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from brickbat.arrays import Floats
from brickbat.batching import batches_by_length
from brickbat.cache import Cache
from brickbat.devices import hardware
from brickbat.errors import InputError
from brickbat.inference.exits import Exits
from brickbat.inference.packing import Packing, Padded, Tokens, run_layers
from brickbat.inference.quantised import quantise
from brickbat.pretrained import quiet_transformers

#: Encoders whose layers are BERT's. On a CPU they run packed and cached; any other runs through its own
#: `forward`.
_BERT_SHAPED = {"bert", "camembert", "roberta", "xlm-roberta"}

_TOKENS_PER_BATCH = 1024


class Network(nn.Module):
    def __init__(
        self, folder: Path, settings: Mapping[str, Any], classes: int, choices: int = 0, blank: bool = False
    ) -> None:
        """A `blank` network takes only its shape from the folder."""
        super().__init__()
        self.device, self.precision = hardware()
        self.pooling = settings["pooling"]
        #: Where training keeps the frozen layers' output, and what identifies those layers.
        self.cache: tuple[Cache, bytes] | None = None
        self.encoder = _load_encoder(folder, settings["layers"], settings["dropout"], blank)
        self.bert_shaped = self.encoder.config.model_type in _BERT_SHAPED
        self.layers = list(_layer_list(self.encoder))
        self.head = nn.Linear(self.encoder.config.hidden_size, classes)
        self.trains_embeddings = settings["trained_layers"] == "all" or not self.layers
        self.frozen_layers = 0
        if not self.trains_embeddings:
            self.frozen_layers = max(0, len(self.layers) - int(settings["trained_layers"]))
            self.encoder.requires_grad_(False)
            nn.ModuleList(self.layers[self.frozen_layers :]).requires_grad_(True)
        # The configuration is saved with every network, so it keeps the number of choices too.
        config = self.encoder.config
        config.choices = choices or getattr(config, "choices", 1)
        exits = (
            len(self.layers) - self.frozen_layers - 1
            if settings.get("early_exit") and self.bert_shaped
            else 0
        )
        self.exits = Exits(config.hidden_size, classes, exits, config.choices) if exits else None
        for head in self.heads():  # The same start in every fold, so that their weights can be averaged.
            nn.init.zeros_(head.weight)
            nn.init.zeros_(head.bias)
        for module in self.encoder.modules():
            if isinstance(module, nn.Dropout):
                module.p = settings["dropout"]
        self.trained_names = {name for name, weight in self.named_parameters() if weight.requires_grad}
        self._round(lambda weight: not weight.requires_grad)
        self.to(self.device).eval()

    def heads(self) -> list[Any]:
        return [*(self.exits.heads if self.exits else ()), self.head]

    def _round(self, chosen: Any) -> None:
        """Checkpoints are in bf16, and a network answers with exactly the weights that they hold."""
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
        """Each head's logits, for texts that are sorted by length."""
        return torch.stack([head(own) for head, own in zip(self.heads(), self.features(batch), strict=True)])

    @property
    def packs(self) -> bool:
        return self.bert_shaped and self.device.type == "cpu"

    def features(self, batch: Sequence[Tokens]) -> list[Tensor]:
        """What each head reads."""
        found, layout = list[Tensor](), Packing(batch) if self.packs else Padded(self._mask(batch))
        with self._autocast():
            if isinstance(layout, Padded):
                states = self.lower_states(self._ids(batch), layout)
            elif self.frozen_layers:
                states = layout.join(self._frozen_states(batch)).float()
            else:
                states = layout.embed(self.encoder.embeddings)
            for at in range(len(self.heads())):
                states, read = self.up_to_head(at, states, layout)
                found.append(read)
        return found

    def lower_states(self, ids: Tensor, layout: Padded) -> Tensor:
        """The output of the frozen layers. An encoder of another shape runs whole."""
        if self.bert_shaped:
            return run_layers(
                self.layers[: self.frozen_layers], self.encoder.embeddings(input_ids=ids), layout
            )
        mask = None if layout.mask is None else layout.mask.long()
        states: Tensor = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        return states

    def up_to_head(self, at: int, states: Tensor, layout: Packing | Padded) -> tuple[Tensor, Tensor]:
        """The layers between the head before and head `at`: their output, and the row of each text."""
        layers = self.layers[self.frozen_layers + at :] if self.bert_shaped else []
        if layers and at == len(self.heads()) - 1:
            read = states = run_layers(layers, states, layout, self.pooling)
        else:
            states = run_layers(layers[:1], states, layout)
            read = layout.summarise(states, "mean" if layers else self.pooling)
        return states, (read[:, 0] if isinstance(layout, Padded) else read).float()

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.precision == torch.bfloat16)

    def quantise(self, sample: Sequence[Tokens], frozen: bool = False) -> bool:
        """Turn the frozen layers, or else all that are left, to int8, if their output holds."""
        if frozen:
            return quantise(
                nn.ModuleList(self.layers[: self.frozen_layers]),
                lambda: torch.cat(list(self._run_frozen(sample))).float(),
            )
        return quantise(self.encoder, lambda: self.features(sample)[-1])

    def _run_frozen(self, batch: Sequence[Tokens]) -> Sequence[Tensor]:
        packing = Packing(batch)
        with self._autocast():
            states = run_layers(
                self.layers[: self.frozen_layers], packing.embed(self.encoder.embeddings), packing
            )
        return packing.split(states.bfloat16())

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
            for row, own in zip(missing, self._run_frozen([batch[row] for row in missing]), strict=True):
                found[row] = own
                if self.cache:
                    self.cache[0].write(keys[row], own.view(torch.uint8).numpy().tobytes())
        return [found[row] for row in range(len(batch))]

    def _ids(self, batch: Sequence[Tokens]) -> Tensor:
        width, padding = max(map(len, batch)), getattr(self.encoder.config, "pad_token_id", None) or 0
        return self.send(torch.tensor([[*it, *[padding] * (width - len(it))] for it in batch]))

    def _mask(self, batch: Sequence[Tokens]) -> Tensor:
        lengths = torch.tensor(list(map(len, batch)))
        return self.send(torch.arange(int(lengths.max())) < lengths[:, None])

    def send(self, tensor: Tensor) -> Tensor:
        """To the network's device. From pinned memory, the copy does not wait for the GPU's queue."""
        if self.device.type != "cuda":
            return tensor.to(self.device)
        return tensor.pin_memory().to(self.device, non_blocking=True)

    @torch.no_grad()
    def by_head(self, texts: Sequence[Tokens]) -> Tensor:
        """As `forward`, for one or more texts in any order."""
        self.eval()
        budget = _TOKENS_PER_BATCH * (1 if self.device.type == "cpu" else 16)
        work = list(batches_by_length(range(len(texts)), budget, lambda row: len(texts[row])))
        found = torch.cat([self([texts[row] for row in rows]) for rows in work], dim=1)
        return found[:, np.argsort(np.concatenate(work)).tolist()]

    @torch.no_grad()
    def logits(self, texts: Sequence[Tokens]) -> Floats:
        found = self.by_head(texts)
        return (self.exits.combine(found) if self.exits else found[-1]).cpu().double().numpy()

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


def _load_encoder(folder: Path, layers: int | None, dropout: float, blank: bool) -> Any:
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
    options |= {"dtype": torch.float32, "trust_remote_code": False}
    auto = quiet_transformers().AutoModel
    return (
        auto.from_config(config, **options)
        if blank
        else auto.from_pretrained(folder, config=config, **options)
    )


def _layer_list(encoder: Any) -> Sequence[nn.Module]:
    """The encoder's layers. Empty where they share their weights, as ALBERT's do."""
    lists = (module for module in encoder.modules() if isinstance(module, nn.ModuleList))
    return next((list(found) for found in lists if len(found) == encoder.config.num_hidden_layers), [])
