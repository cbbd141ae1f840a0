"""Offensive-language ensembles, with evidence that they are strong."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from brickbat.classifier import EnsembleClassifier, load
    from brickbat.data_sources.options import ReadOptions
    from brickbat.ensemble.cascade import cascade
    from brickbat.ensemble.prediction import predict_file
    from brickbat.errors import BrickbatError, InputError
    from brickbat.experiments.auditing import audit
    from brickbat.experiments.distillation import export
    from brickbat.experiments.evaluation import evaluate
    from brickbat.experiments.training import train
    from brickbat.models.spec import member
    from brickbat.progress import show_progress

__all__ = [
    "BrickbatError",
    "EnsembleClassifier",
    "InputError",
    "ReadOptions",
    "audit",
    "cascade",
    "evaluate",
    "export",
    "load",
    "member",
    "predict_file",
    "show_progress",
    "train",
]

# Loaded on first use, so that `import brickbat` and `--help` are instant.
_HOMES = {
    "BrickbatError": "errors",
    "EnsembleClassifier": "classifier",
    "InputError": "errors",
    "ReadOptions": "data_sources.options",
    "audit": "experiments.auditing",
    "cascade": "ensemble.cascade",
    "evaluate": "experiments.evaluation",
    "export": "experiments.distillation",
    "load": "classifier",
    "member": "models.spec",
    "predict_file": "ensemble.prediction",
    "show_progress": "progress",
    "train": "experiments.training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'brickbat' has no attribute {name!r}")
    return getattr(import_module(f"brickbat.{_HOMES[name]}"), name)
