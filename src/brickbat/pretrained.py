"""Finding pretrained transformers, and the device and precision to run them in."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brickbat.devices import hardware
from brickbat.errors import InputError
from brickbat.notes import log
from brickbat.storage import content_of, digest

if TYPE_CHECKING:
    import torch

SMALL_FILES = [
    "config.json",
    "generation_config.json",
    "*token*.json",
    "vocab.*",
    "merges.txt",
    "*.model",
    "*.spm",
    "*.codes",
]
# Safetensors first: few repositories still need the older format.
_WEIGHTS = ("model*.safetensors*", "pytorch_model*.bin*")


def _has_weights(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(any(folder.glob(pattern)) for pattern in _WEIGHTS)


def _download(name: str, local_files_only: bool) -> Path | None:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    if not log.isEnabledFor(logging.INFO):
        disable_progress_bars()
    for weights in _WEIGHTS:
        folder = Path(
            snapshot_download(name, allow_patterns=[*SMALL_FILES, weights], local_files_only=local_files_only)
        )
        # Another program may have cached the weights alone.
        if _has_weights(folder) and (
            not local_files_only or any([*folder.glob("*token*.json"), *folder.glob("*.codes")])
        ):
            return folder
    return None


def find_pretrained(name: str) -> Path:
    """The local folder of a model given by folder or by Hugging Face name, downloaded on first use."""
    if (folder := Path(name).expanduser()).is_dir():
        if not _has_weights(folder):
            raise InputError(f"{name}: not a transformers model. It needs config.json and the weights.")
        return folder.absolute()
    cause = "the repository has no transformers weights"
    for local_files_only in (True, False):
        try:
            if found := _download(name, local_files_only):
                return found
            if not local_files_only:
                break
        except Exception as error:  # The hub's client lets its HTTP library's errors through.
            cause = str(error).strip().split("\n")[0]
    raise InputError(
        f'Cannot download the model "{name}": {cause}\n'
        "Check the name and the network, or give a folder that holds the model."
    )


def revision(folder: Path) -> str:
    """Identifies a model's files by content, wherever they lie."""
    paths = sorted(path for pattern in (*SMALL_FILES, *_WEIGHTS) for path in folder.glob(pattern))
    return digest([(path.name, content_of(path)) for path in paths])


def quiet_transformers() -> Any:
    """The transformers package, imported without its log noise."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def load_generator(name: str, auto_class: str, kind: str, dtype: "torch.dtype") -> tuple[Any, Any]:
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


def padded(tokenizer: Any, sequences: Sequence[Sequence[int]]) -> Any:
    return tokenizer.pad({"input_ids": list(sequences)}, return_tensors="pt").to(hardware()[0])
