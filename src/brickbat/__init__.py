"""Offensive-language ensembles, with evidence that they are strong."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from brickbat.errors import has_extra, require_extra

if TYPE_CHECKING:
    from brickbat.classifier import EnsembleClassifier as EnsembleClassifier
    from brickbat.classifier import load as load
    from brickbat.devices import using_device as using_device
    from brickbat.errors import BrickbatError as BrickbatError
    from brickbat.errors import InputError as InputError
    from brickbat.evaluation.audit import audit as audit
    from brickbat.evaluation.evaluate import evaluate as evaluate
    from brickbat.inference.chaining import cascade as cascade
    from brickbat.inference.prediction import predict_file as predict_file
    from brickbat.members.spec import member as member
    from brickbat.progress import show_progress as show_progress
    from brickbat.runs import train as train
    from brickbat.tables.options import ReadOptions as ReadOptions
    from brickbat.training.distillation import export as export

# Loaded on first use, so that `import brickbat` and `--help` are instant.
_HOMES = {
    "BrickbatError": "errors",
    "EnsembleClassifier": "classifier",
    "InputError": "errors",
    "ReadOptions": "tables.options",
    "audit": "evaluation.audit",
    "cascade": "inference.chaining",
    "evaluate": "evaluation.evaluate",
    "export": "training.distillation",
    "load": "classifier",
    "member": "members.spec",
    "predict_file": "inference.prediction",
    "show_progress": "progress",
    "train": "runs",
    "using_device": "devices",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'brickbat' has no attribute {name!r}")
    if name in ("train", "export") and not has_extra("train"):
        # In the light install the name exists all the same, and says what to install when it is called.
        return lambda *_, **__: require_extra("train", f"brickbat.{name}")
    return getattr(import_module(f"brickbat.{_HOMES[name]}"), name)
