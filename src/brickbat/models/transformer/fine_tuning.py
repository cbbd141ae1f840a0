"""The training loop and the batching of a transformer member."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from brickbat.arrays import Floats, softmax
from brickbat.models.epochs import EarlyStopping, check_loss
from brickbat.models.member import Lesson
from brickbat.models.transformer.network import Network
from brickbat.models.transformer.packing import Tokens
from brickbat.models.transformer.settings import TransformerSettings
from brickbat.progress import bar

_WARM_UP = 0.1
_TOKENS_PER_BATCH = 1024
#: Padded batches are cut from pools of this many, sorted by length.
_POOL = 16


@torch.no_grad()
def predict(network: Network, texts: Sequence[Tokens]) -> Floats:
    network.eval()
    budget = _TOKENS_PER_BATCH * (1 if network.device.type == "cpu" else 4)
    batches: list[list[int]] = [[]]
    used = 0
    for row in sorted(range(len(texts)), key=lambda row: len(texts[row])):
        if used and used + len(texts[row]) > budget:
            batches.append([])
            used = 0
        batches[-1].append(row)
        used += len(texts[row])
    logits = np.empty((len(texts), network.head.out_features))
    for rows in batches:
        logits[rows] = network([texts[row] for row in rows]).cpu().numpy()
    return softmax(logits)


def _batches(
    texts: Sequence[Tokens], size: int, pool: int, random: np.random.Generator
) -> Iterator[list[int]]:
    order = random.permutation(len(texts)).tolist()
    for start in range(0, len(order), size * pool):
        rows = sorted(order[start : start + size * pool], key=lambda row: len(texts[row]))
        for first in random.permutation(range(0, len(rows), size)):
            yield rows[first : first + size]


def _optimiser(network: Network, settings: TransformerSettings) -> torch.optim.Optimizer:
    body = [weight for name, weight in network.trained_parameters() if not name.startswith("head.")]
    groups: list[dict[str, Any]] = [
        {"params": [weight for weight in body if weight.ndim > 1], "weight_decay": settings.weight_decay},
        {"params": [weight for weight in body if weight.ndim <= 1]},
        {"params": list(network.head.parameters()), "lr": settings.head_learning_rate},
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
    targets = torch.tensor(lesson.weighted_targets(), dtype=torch.float32, device=network.device)
    # The head starts at the classes' shares, which the first steps would otherwise go to learn.
    network.head.bias.data = (targets.mean(0) + 1e-6).log()
    random = np.random.default_rng(lesson.seed)
    stopping = EarlyStopping(
        settings,
        lesson,
        lambda: predict(network, validation),
        lambda: {name: weight.detach().clone() for name, weight in network.trained_parameters()},
        lambda weights: network.load_state_dict(weights, strict=False),
    )
    with bar("Fine-tuning", steps) as advance:
        for _ in stopping.epochs(epochs):
            network.start_training()
            for rows in _batches(texts, settings.batch_size, 1 if network.packed else _POOL, random):
                log_probabilities = network([texts[row] for row in rows]).log_softmax(-1)
                loss = (
                    targets[rows] * lesson.loss.per_row(log_probabilities, torch.exp)
                ).sum() / settings.batch_size
                check_loss(loss.item())
                loss.backward()
                optimiser.step()
                schedule.step()
                optimiser.zero_grad()
                advance(1)
    network.settle()
