"""The transformer member: RoBERTa, BERT and any other Hugging Face encoder."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar

import torch

from brickbat.cache import Cache, filling, is_whole
from brickbat.corpora.targets import Examples, Targets
from brickbat.devices import hardware, minding_memory, using_device
from brickbat.inference.graphs import TokenGraph
from brickbat.inference.network import Network, read_config
from brickbat.inference.predictor import Predictor
from brickbat.inference.quantised import FAST_IN_TORCH
from brickbat.inference.tokens import SubwordTokenizer
from brickbat.inference.transformer import TransformerModel, using_threads
from brickbat.machine import keep_freed_memory, threads_per_unit
from brickbat.members.exporting import calibration_sample, portable
from brickbat.members.fine_tuning import TransformerSettings, fine_tune
from brickbat.members.member import Lesson, Member
from brickbat.pretrained import find_pretrained, revision
from brickbat.storage import checksums, digest


class Transformer(Member[TransformerSettings]):
    schema = TransformerSettings
    libraries: ClassVar[tuple[str, ...]] = ("torch", "transformers", "tokenizers", "onnxruntime")
    takes_focal_loss = takes_gpu = True
    cost = 40.0
    start_up = 3.0

    def prepare(self) -> Any:
        folder = find_pretrained(self.settings.model)
        read_config(folder)
        SubwordTokenizer.pretrained(folder)
        return revision(folder)

    def hardware(self) -> str | None:
        device, precision = hardware()
        return f"{device.type} {precision} {threads_per_unit()}"

    def cheaper_settings(self) -> dict[str, Any]:
        """One trained layer, on the same frozen layers and so on the same cache."""
        depth = read_config(find_pretrained(self.settings.model)).num_hidden_layers
        depth = min(depth, self.settings.layers or depth)
        trained = self.settings.trained_layers
        return {"layers": depth if trained == "all" else max(0, depth - trained) + 1, "trained_layers": 1}

    def _pretrained(self, targets: Targets) -> TransformerModel:
        folder = find_pretrained(self.settings.model)
        return TransformerModel(
            Network(folder, asdict(self.settings), targets.options, targets.choices.shape[1]),
            SubwordTokenizer.pretrained(folder),
        )

    def fit(self, lesson: Lesson) -> TransformerModel:
        keep_freed_memory()
        device, settings = hardware()[0], self.settings
        # Unless it is told which, `fork_rng` starts every GPU.
        random = torch.random.fork_rng([device] if device.type == "cuda" else [])
        with using_threads(lesson.threads), random, minding_memory():
            torch.manual_seed(lesson.seed)
            model = self._pretrained(lesson.examples.targets)
            network, encode = model.network, model.tokenizer.encode
            sample, int8 = calibration_sample(model), settings.int8 and network.packs and FAST_IN_TORCH
            if network.packs and network.frozen_layers:  # A GPU computes them faster than a disk reads.
                files = revision(find_pretrained(settings.model))
                machine = [
                    str(network.precision),
                    torch.get_num_threads(),
                    *map(version, Transformer.libraries),
                ]
                int8 = int8 and network.quantise(sample, frozen=True)
                network.cache = (
                    Cache("frozen"),
                    digest([files, network.frozen_layers, machine, int8]).encode(),
                )
            texts = encode(lesson.examples.texts, min(settings.max_tokens, network.token_limit))
            validation = encode(lesson.validation.texts if lesson.validation else (), network.token_limit)
            fine_tune(network, settings, lesson, texts, validation)
            model = replace(model, threads=lesson.threads, trained=network.stored_weights(trained=True))
            if int8:  # The held-out rows are scored as the saved model would score them.
                network.quantise(sample)
        return model

    def pool(self, checkpoints: Sequence[Path], sample: Examples) -> list[Predictor] | None:
        parts = [checkpoints] if self.settings.average == "weights" else [[folder] for folder in checkpoints]
        return [self._saved(part, sample) for part in parts]

    def _saved(self, checkpoints: Sequence[Path], sample: Examples) -> Predictor:
        """The checkpoints' mean, as `load` gives it. A run needs it more than once, and it takes seconds."""
        settings, store = asdict(self.settings), Cache("graphs")
        sources = [revision(find_pretrained(self.settings.model)), *map(version, Transformer.libraries)]
        entry = store.path(
            [settings, sources, sample.texts, sample.targets.exclusive, list(map(checksums, checkpoints))]
        )
        if not is_whole(entry):
            store.trim()
            with filling(entry) as draft, using_device("cpu"):
                portable(
                    lambda: self._pretrained(sample.targets).averaging(checkpoints),
                    sample.texts,
                    self.settings,
                ).save(draft)
        return TokenGraph.load(entry, settings, sample.targets.options)
