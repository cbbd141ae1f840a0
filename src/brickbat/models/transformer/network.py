"""A pretrained encoder, cut into frozen and trained layers, with a classification head."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from brickbat.errors import InputError
from brickbat.models.transformer.frozen_cache import FrozenCache
from brickbat.models.transformer.packing import Packing, Tokens, run_layers
from brickbat.models.transformer.settings import TransformerSettings
from brickbat.pretrained import hardware, quiet_transformers

#: Encoders whose layers are BERT's. They run packed and cached; any other runs through its own `forward`.
_BERT_SHAPED = {"bert", "camembert", "roberta", "xlm-roberta"}


class Network(nn.Module):
    def __init__(self, folder: Path, settings: TransformerSettings, classes: int) -> None:
        super().__init__()
        self.device, self.precision = hardware()
        self.pooling = settings.pooling
        self.cache: FrozenCache | None = None
        self.encoder = _load_encoder(folder, settings.layers)
        self.packed = self.encoder.config.model_type in _BERT_SHAPED
        self.layers = list(_layer_list(self.encoder))
        self.head = nn.Linear(self.encoder.config.hidden_size, classes)
        nn.init.zeros_(
            self.head.weight
        )  # The same start in every fold, so that their weights can be averaged.
        nn.init.zeros_(self.head.bias)
        self.trains_embeddings = settings.trained_layers == "all" or not self.layers
        self.frozen_layers = 0
        if not self.trains_embeddings:
            self.frozen_layers = max(0, len(self.layers) - int(settings.trained_layers))
            self.encoder.requires_grad_(False)
            nn.ModuleList(self.layers[self.frozen_layers :]).requires_grad_(True)
        for module in self.encoder.modules():
            if isinstance(module, nn.Dropout):
                module.p = settings.dropout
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
        found = self.cache.read(batch) if self.cache else {}
        if missing := [row for row in range(len(batch)) if row not in found]:
            packing = Packing([batch[row] for row in missing], self.device)
            states = run_layers(
                self.layers[: self.frozen_layers], packing.embed(self.encoder.embeddings), packing
            )
            computed = packing.split(states.bfloat16())
            found.update(zip(missing, computed, strict=True))
            if self.cache:
                self.cache.write(packing.batch, computed)
        return [found[row] for row in range(len(batch))]

    def _run_padded(self, batch: Sequence[Tokens]) -> Tensor:
        width = max(map(len, batch))
        padding = getattr(self.encoder.config, "pad_token_id", None) or 0
        ids = torch.tensor(
            [[*tokens, *[padding] * (width - len(tokens))] for tokens in batch], device=self.device
        )
        mask = (torch.arange(width) < torch.tensor([len(tokens) for tokens in batch])[:, None]).to(
            self.device
        )
        states: Tensor = self.encoder(input_ids=ids, attention_mask=mask.long()).last_hidden_state
        if self.pooling == "first":
            return states[:, 0]
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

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


def _load_encoder(folder: Path, layers: int | None) -> Any:
    config = read_config(folder)
    # Named, because a folder's own choice of attention could be a kernel to download and run.
    options: dict[str, Any] = {"attn_implementation": "eager"}
    if config.model_type in _BERT_SHAPED:
        options["add_pooling_layer"] = False
        config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
    return quiet_transformers().AutoModel.from_pretrained(
        folder, config=config, dtype=torch.float32, trust_remote_code=False, **options
    )


def _layer_list(encoder: Any) -> Sequence[nn.Module]:
    """The encoder's layers. Empty where they share their weights, as ALBERT's do."""
    lists = (module for module in encoder.modules() if isinstance(module, nn.ModuleList))
    return next((list(found) for found in lists if len(found) == encoder.config.num_hidden_layers), [])
