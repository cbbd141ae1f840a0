"""The training loop of a transformer member."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import torch

from brickbat.arrays import softmax
from brickbat.inference.network import Network
from brickbat.inference.packing import Tokens
from brickbat.members.member import EarlyStopping, EpochSettings, Lesson, check_loss
from brickbat.presets import Count, Positive, PositiveOrZero, Rate
from brickbat.progress import bar

_WARM_UP = 0.1
#: Padded batches are cut from pools of this many, sorted by length.
_POOL = 16
_CHECK_EVERY = 50
_EXIT_ROWS = 3000
#: Of all the exits' loss beside the last head's. More makes them surer, and the last head worse.
_EXITS_WEIGHT = 0.25


@dataclass(frozen=True, kw_only=True)
class TransformerSettings(EpochSettings):
    #: A Hugging Face name or a folder.
    model: str
    #: Keep only this many of the encoder's lowest layers.
    layers: Count | None = None
    #: The top layers that are trained. "all" trains the embeddings too, as the papers do.
    trained_layers: Count | Literal["all"] = 4
    pooling: Literal["first", "mean"] = "mean"
    learning_rate: Positive = 1e-4
    head_learning_rate: Positive = 1e-3
    weight_decay: PositiveOrZero = 0.01
    dropout: Rate = 0.0
    #: Whether a text whose answer is sure skips the trained layers that are left.
    early_exit: bool = False
    #: Whether it may be saved in int8, and run its frozen layers so.
    int8: bool = True
    #: How the folds' models are joined. Averaged weights predict at the cost of one model.
    average: Literal["weights", "probabilities"] = "weights"

    def effort(self, rows: int) -> float:
        # The last layer runs for one token a text, and the frozen layers cost each fold about half a layer.
        trained = 13 if self.trained_layers == "all" else self.trained_layers
        return self.epochs_for(rows) * (trained - 0.7) + 0.5


def _batches(
    texts: Sequence[Tokens], size: int, pool: int, random: np.random.Generator
) -> Iterator[list[int]]:
    order = random.permutation(len(texts)).tolist()
    for start in range(0, len(order), size * pool):
        rows = sorted(order[start : start + size * pool], key=lambda row: len(texts[row]))
        for first in random.permutation(range(0, len(rows), size)):
            yield rows[first : first + size]


def _optimiser(network: Network, settings: TransformerSettings) -> torch.optim.Optimizer:
    body = [weight for name, weight in network.trained_parameters() if name.startswith("encoder.")]
    groups: list[dict[str, Any]] = [
        {"params": [weight for weight in body if weight.ndim > 1], "weight_decay": settings.weight_decay},
        {"params": [weight for weight in body if weight.ndim <= 1]},
        {
            "params": [it for head in network.heads() for it in head.parameters()],
            "lr": settings.head_learning_rate,
        },
    ]
    return torch.optim.AdamW(groups, lr=settings.learning_rate, betas=(0.9, 0.98), weight_decay=0, fused=True)


def fine_tune(
    network: Network,
    settings: TransformerSettings,
    lesson: Lesson,
    texts: Sequence[Tokens],
    validation: Sequence[Tokens] = (),
) -> None:
    epochs = settings.epochs_for(len(texts))
    steps = epochs * math.ceil(len(texts) / settings.batch_size)
    optimiser = _optimiser(network, settings)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser,
        lambda step: min((step + 1) / (_WARM_UP * steps), (steps - step) / ((1 - _WARM_UP) * steps), 1),
    )
    targets = torch.tensor(lesson.weighted_targets(), dtype=torch.float32)
    # The head starts at the classes' shares, which the first steps would otherwise go to learn.
    for head in network.heads():
        head.bias.data = network.send((targets.mean(0).flatten() + 1e-6).log())
    random = np.random.default_rng(lesson.seed)
    stopping = EarlyStopping(
        settings,
        lesson,
        lambda: softmax(network.logits(validation)),
        lambda: {name: weight.detach().clone() for name, weight in network.trained_parameters()},
        lambda weights: network.load_state_dict(weights, strict=False),
    )
    with bar("Fine-tuning", steps) as advance:
        for _ in stopping.epochs(epochs):
            network.start_training()
            for rows in _batches(texts, settings.batch_size, 1 if network.packs else _POOL, random):
                log_probabilities = (
                    network([texts[row] for row in rows]).unflatten(2, targets.shape[1:]).log_softmax(-1)
                )
                losses = network.send(targets[rows]) * lesson.loss.per_row(log_probabilities, torch.exp)
                loss = (
                    losses[-1].sum() + _EXITS_WEIGHT * losses[:-1].sum() / max(len(losses) - 1, 1)
                ) / settings.batch_size
                loss.backward()
                optimiser.step()
                schedule.step()
                optimiser.zero_grad()
                advance(1)
                # Reading a loss waits for the GPU. Once weights are not numbers, no later loss is.
                if schedule.last_epoch % _CHECK_EVERY == 0:
                    check_loss(loss.item())
            check_loss(loss.item())
    network.settle()
    if network.exits:
        network.exits.choose_leads(
            network.by_head(texts[:: len(texts) // _EXIT_ROWS + 1]), lesson.examples.targets.counts()
        )
