"""BERTAug (Zhang et al., section 3.1.2): a masked language model rewrites random words."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from brickbat.balance.cache import cached
from brickbat.balance.masked_model import MaskedModel
from brickbat.balance.rows import Resources, Rows
from brickbat.balance.spans import word_spans
from brickbat.balance.substitution import Candidates, Gaps, substitute
from brickbat.balance.task import Task
from brickbat.pretrained import find_pretrained, hardware, revision


def check_model(settings: Mapping[str, Any], resources: Resources) -> None:
    MaskedModel(settings["model"])


def mask_and_fill(task: Task) -> Rows:
    name, top_k = task.settings["model"], task.settings["top-k"]
    model = cache(lambda: MaskedModel(name))

    def suggest(texts: Sequence[Gaps]) -> list[Candidates]:
        # Rounding depends on the batch and the hardware, so all the texts make one entry.
        key = [revision(find_pretrained(name)), str(hardware()), top_k, texts]
        return cached("mask-fill", key, lambda: model().suggest(texts, top_k))

    return substitute(task, word_spans, suggest)
