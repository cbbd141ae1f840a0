"""Offensive-language ensembles, with evidence that they are strong."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from brickbat.classifier import EnsembleClassifier, load
    from brickbat.data_sources.options import ReadOptions
    from brickbat.errors import BrickbatError, InputError
    from brickbat.experiments.distillation import export
    from brickbat.experiments.training import train
    from brickbat.models.spec import member
    from brickbat.progress import show_progress

__all__ = [
    "BrickbatError",
    "EnsembleClassifier",
    "InputError",
    "ReadOptions",
    "export",
    "load",
    "member",
    "show_progress",
    "train",
]

# Loaded on first use, so that `import brickbat` and `--help` are instant.
_HOMES = {
    "BrickbatError": "errors",
    "EnsembleClassifier": "classifier",
    "InputError": "errors",
    "ReadOptions": "data_sources.options",
    "export": "experiments.distillation",
    "load": "classifier",
    "member": "models.spec",
    "show_progress": "progress",
    "train": "experiments.training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'brickbat' has no attribute {name!r}")
    return getattr(import_module(f"brickbat.{_HOMES[name]}"), name)
