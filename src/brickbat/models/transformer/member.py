"""The transformer member: RoBERTa, BERT and any other Hugging Face encoder."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file, save
from tokenizers import Tokenizer

from brickbat.arrays import Floats
from brickbat.errors import InputError
from brickbat.machine import keep_freed_memory
from brickbat.models.member import Lesson, Member
from brickbat.models.tokens import encode
from brickbat.models.transformer.fine_tuning import fine_tune, predict
from brickbat.models.transformer.frozen_cache import FrozenCache
from brickbat.models.transformer.network import Network, read_config
from brickbat.models.transformer.settings import TransformerSettings
from brickbat.pretrained import find_pretrained, hardware, quiet_transformers, revision
from brickbat.storage import digest

_TRAINED = "trained.safetensors"


class Transformer(Member[TransformerSettings]):
    schema = TransformerSettings
    libraries = ("torch", "transformers", "tokenizers")
    takes_focal_loss = True
    cost = 40.0
    start_up = 3.0

    network: Network
    tokenizer: Tokenizer

    def prepare(self) -> Any:
        folder = find_pretrained(self.settings.model)
        read_config(folder)
        _pretrained_tokenizer(folder)
        return revision(folder)

    def hardware(self) -> str | None:
        return str(hardware())

    def cheaper_settings(self) -> dict[str, Any]:
        """One trained layer, on the same frozen layers and so on the same cache."""
        depth = read_config(find_pretrained(self.settings.model)).num_hidden_layers
        depth = min(depth, self.settings.layers or depth)
        trained = self.settings.trained_layers
        return {"layers": depth if trained == "all" else max(0, depth - trained) + 1, "trained_layers": 1}

    def _start_from_pretrained(self) -> Path:
        folder = find_pretrained(self.settings.model)
        self.tokenizer = _pretrained_tokenizer(folder)
        self.network = Network(folder, self.settings, self.classes)
        return folder

    def token_limit(self) -> int:
        # RoBERTa spends two of its positions on padding.
        return int(getattr(self.network.encoder.config, "max_position_embeddings", 514)) - 2

    def fit(self, lesson: Lesson) -> None:
        keep_freed_memory()
        threads = torch.get_num_threads()
        torch.set_num_threads(lesson.threads or threads)
        try:
            with torch.random.fork_rng():
                torch.manual_seed(lesson.seed)
                self._fit(lesson)
        finally:
            torch.set_num_threads(threads)

    def _fit(self, lesson: Lesson) -> None:
        folder = self._start_from_pretrained()
        network = self.network
        if network.device.type == "cpu":  # A GPU computes the frozen layers faster than a disk returns them.
            versions = [version(name) for name in self.libraries]
            network.cache = FrozenCache(
                digest([revision(folder), network.frozen_layers, str(hardware()), versions])
            )
        texts = encode(
            self.tokenizer, lesson.examples.texts, min(self.settings.max_tokens, self.token_limit())
        )
        validation = encode(
            self.tokenizer, lesson.validation.texts if lesson.validation else (), self.token_limit()
        )
        fine_tune(network, self.settings, lesson, texts, validation)

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        return predict(self.network, encode(self.tokenizer, texts, self.token_limit()))

    def checkpoint(self, folder: Path) -> None:
        (folder / _TRAINED).write_bytes(save(self.network.stored_weights(trained=True)))

    def save(self, folder: Path) -> None:
        self.checkpoint(folder)
        frozen = self.network.stored_weights(trained=False)
        encoder = {name.removeprefix("encoder."): weight for name, weight in frozen.items()}
        (folder / "model.safetensors").write_bytes(save(encoder))
        self.network.encoder.config.to_json_file(folder / "config.json")
        (folder / "tokenizer.json").write_text(self.tokenizer.to_str(), encoding="utf-8")

    def load(self, folder: Path) -> None:
        keep_freed_memory()
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.network = Network(folder, self.settings, self.classes)
        self._take([folder])

    def _take(self, checkpoints: Sequence[Path]) -> None:
        """Set the trained weights to the checkpoints' mean."""
        states = [load_file(folder / _TRAINED) for folder in checkpoints]
        for name, weight in self.network.trained_parameters():
            weight.data = torch.stack([state[name] for state in states]).float().mean(0).to(weight.device)
        self.network.settle()

    def pool(self, checkpoints: Sequence[Path]) -> list[Self]:
        parts = [checkpoints] if self.settings.average == "weights" else [[folder] for folder in checkpoints]
        models = [type(self)(self.settings, self.classes) for _ in parts]
        for model, part in zip(models, parts, strict=True):
            model._start_from_pretrained()
            model._take(part)
        return models


def _pretrained_tokenizer(folder: Path) -> Tokenizer:
    try:
        tokenizer = quiet_transformers().AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        backend: Tokenizer = tokenizer.backend_tokenizer
    except (OSError, ValueError, AttributeError, ImportError) as error:
        raise InputError(
            f"{folder}: cannot load this model's tokenizer: {str(error).splitlines()[0]}"
        ) from None
    # transformers makes up an empty tokenizer for a folder that has none.
    if backend.get_vocab_size() <= len(tokenizer.all_special_tokens):
        raise InputError(f"{folder}: the tokenizer's files are missing. Save them beside the model.")
    backend.no_padding()
    backend.no_truncation()
    return backend
