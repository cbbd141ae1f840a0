"""Loading and batching for the transformers models that generate text."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from brickbat.errors import InputError
from brickbat.pretrained import find_pretrained, hardware, quiet_transformers

if TYPE_CHECKING:
    import torch


def load_model(name: str, auto_class: str, kind: str, dtype: "torch.dtype") -> tuple[Any, Any]:
    """A model's tokenizer and the model itself, refused unless it was trained as a `kind`."""
    folder, transformers = find_pretrained(name), quiet_transformers()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        model, loading = getattr(transformers, auto_class).from_pretrained(
            folder, dtype=dtype, output_loading_info=True
        )
    except Exception as error:  # Each library that reads a model's files has errors of its own.
        cause = str(error).strip().split("\n")[0]
        raise InputError(f'Cannot load "{name}" as a {kind}: {cause}\nName a {kind}.') from error
    if missing := sorted(loading["missing_keys"]):
        raise InputError(f'"{name}" is not a {kind}: it has no weights for {missing[0]}. Name a {kind}.')
    tokenizer.padding_side = "right"
    return tokenizer, model.to(hardware()[0]).eval()


def batches_by_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Numbers of items of similar length, in batches of about `tokens` once padded."""
    batch: list[int] = []
    for number in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[number] > tokens:
            yield batch
            batch = []
        batch.append(number)
    if batch:
        yield batch


def padded(tokenizer: Any, sequences: Sequence[Sequence[int]]) -> Any:
    return tokenizer.pad({"input_ids": list(sequences)}, return_tensors="pt").to(hardware()[0])
