"""Where networks run, and in what precision.

The choice lies in `BRICKBAT_DEVICE`, which workers can be given.
"""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from brickbat.errors import BrickbatError, InputError
from brickbat.notes import Note, tell

if TYPE_CHECKING:
    import torch

_VARIABLE = "BRICKBAT_DEVICE"


def asked_device() -> str | None:
    """With none, training takes a GPU that works, and a saved model predicts on the CPU."""
    name = os.environ.get(_VARIABLE, "").strip().lower()
    if name and not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", name):
        raise InputError(f'Unknown device "{name}". Give --device auto, cpu, cuda, cuda:NUMBER or mps.')
    return name or None


@contextmanager
def using_device(name: str | None) -> Iterator[None]:
    """What `--device` does, inside this block. None changes nothing."""
    before = os.environ.get(_VARIABLE, "")
    try:
        if name:
            os.environ[_VARIABLE] = str(name)
        asked_device()
        yield
    finally:
        if name:
            os.environ[_VARIABLE] = before


def gpus() -> tuple[str, ...]:
    """Those of the asked kind that work."""
    return _working(asked_device() or "auto")


@cache
def _working(asked: str) -> tuple[str, ...]:
    if asked == "cpu":
        return ()
    import torch

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The notes below say it in a user's terms.
        present = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
        present += ["mps"] * torch.backends.mps.is_available()
        offered = [name for name in present if asked in ("auto", name, name.partition(":")[0])]
        working = tuple(filter(_works, offered))
    if not working and (offered or asked != "auto"):
        tell(
            Note(
                f"--device {asked}: torch {torch.__version__} has no such GPU that works, so the CPU is used."
            )
        )
    return working


def _works(name: str) -> bool:
    """torch lists a GPU for which its build has no kernels, so one is run."""
    import torch

    try:
        ones = torch.ones(8, 8, device=name)
        return bool((ones @ ones).sum().item() == 8**3)
    except (RuntimeError, AssertionError) as error:
        tell(Note(f"{name} cannot be used: {str(error).strip().splitlines()[0]}"))
        return False


def hardware() -> "tuple[torch.device, torch.dtype]":
    """The first GPU or else the CPU, with bf16 only where it multiplies in that."""
    import torch

    device = torch.device(next(iter(gpus()), "cpu"))
    if device.type == "cuda":
        fast = torch.cuda.get_device_capability(device)[0] >= 8
    else:
        fast = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return device, torch.bfloat16 if fast and os.environ.get(
        "BRICKBAT_PRECISION"
    ) != "fp32" else torch.float32


@contextmanager
def minding_memory() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if "out of memory" not in str(error):  # Apple's GPUs have no class of error for it.
            raise
        raise BrickbatError(
            "The GPU ran out of memory. Close what else uses it, lower this member's batch_size or "
            "trained_layers, or add --device cpu"
        ) from None
