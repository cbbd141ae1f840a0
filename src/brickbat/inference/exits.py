"""Heads after the lower layers, at which a text leaves the encoder if its answer is already sure."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

#: Over this range of log odds an exit's answer fades in, so that rounding cannot make an answer jump.
_FADE = 0.4
#: The share of each label's rows for which one exit may decide otherwise than the last layer.
_MOST_CHANGED = 0.002


class Exits(nn.Module):
    def __init__(self, width: int, outputs: int, exits: int, choices: int) -> None:
        super().__init__()
        self.choices, self.options = choices, outputs // choices
        self.heads = nn.ModuleList(nn.Linear(width, outputs) for _ in range(exits))
        #: For each exit and choice, the lead of the likeliest option at which the answer starts to count.
        self.leads = nn.Parameter(torch.full((exits, choices), 1e4))
        #: They move the logits to where the vote's thresholds will roughly lie.
        self.offsets = nn.Parameter(torch.zeros(choices, self.options))

    def _by_choice(self, logits: Tensor) -> Tensor:
        return logits.reshape(-1, self.choices, self.options) + self.offsets

    def _lead(self, logits: Tensor) -> Tensor:
        best = self._by_choice(logits).topk(2).values
        return best[..., 0] - best[..., 1]

    def answer(self, at: int, logits: Tensor, deeper: Callable[[Tensor], Tensor]) -> Tensor:
        """The logits of exit `at`, and where it is unsure those that `deeper` gives for these rows."""
        trust = ((self._lead(logits) - self.leads[at]) / _FADE).amin(1, keepdim=True).clamp(0, 1)
        rows = (trust[:, 0] < 1).nonzero()[:, 0]
        return logits.index_put((rows,), trust[rows] * logits[rows] + (1 - trust[rows]) * deeper(rows))

    def combine(self, logits: Tensor, at: int = 0) -> Tensor:
        """The answer, given every head's logits as (exits + 1, rows, outputs)."""
        if at == len(self.heads):
            return logits[at]
        return self.answer(at, logits[at], lambda rows: self.combine(logits[:, rows], at + 1))

    @torch.no_grad()
    def choose_leads(self, logits: Tensor, counts: Sequence[int]) -> None:
        """The lowest at which each exit seldom differs from the last layer.

        `counts` are each option's rows.
        """
        wanted = torch.tensor(counts).to(logits).view_as(self.offsets) + 1
        # A tuned threshold gives each label about as many rows as it truly has.
        for step in range(1, 50):
            given = nn.functional.one_hot(self._by_choice(logits[-1]).argmax(2), self.options).sum(0) + 1
            self.offsets.data += (wanted / wanted.sum(1, True) / (given / given.sum(1, True))).log().clamp(
                -1, 1
            ) / step**0.5
        for at in range(len(self.heads)):
            own, last = (self._by_choice(it).argmax(2) for it in (logits[at], logits[-1]))
            leads = torch.where(own == last, 0, self._lead(logits[at]))
            for choice in range(self.choices):
                by_option = (leads[last[:, choice] == it, choice] for it in range(self.options))
                needed = max(float(it.quantile(1 - _MOST_CHANGED)) for it in by_option if len(it))
                self.leads.data[at, choice] = max(needed - _FADE / 2, 0)
