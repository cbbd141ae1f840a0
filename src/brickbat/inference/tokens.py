"""Texts to a transformer's token numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from brickbat.errors import InputError, require_extra
from brickbat.pretrained import SMALL_FILES, quiet_transformers

_TEXTS_AT_ONCE = 4096
_PYTHON_FILES = "tokenizer"


def start_and_end(tokens: list[int], limit: int) -> list[int]:
    return tokens if len(tokens) <= limit else tokens[: limit // 2] + tokens[-(limit // 2) :]


@dataclass(frozen=True)
class SubwordTokenizer:
    #: A `tokenizers.Tokenizer`, or else one of those that transformers has only in Python, as BERTweet's.
    engine: Any
    #: The files of the latter.
    files: dict[str, bytes] = field(default_factory=dict)

    @classmethod
    def pretrained(cls, folder: Path) -> "SubwordTokenizer":
        try:
            found = quiet_transformers().AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        except (OSError, ValueError, TypeError, ImportError) as error:
            raise InputError(
                f"{folder}: cannot load this model's tokenizer: {str(error).strip().splitlines()[0]}"
            ) from None
        # transformers makes up an empty tokenizer for a folder that has none.
        if len(found) <= len(found.all_special_tokens):
            raise InputError(f"{folder}: the tokenizer's files are missing. Save them beside the model.")
        if not hasattr(found, "backend_tokenizer"):
            return cls(
                found, {it.name: it.read_bytes() for pattern in SMALL_FILES for it in folder.glob(pattern)}
            )
        found.backend_tokenizer.no_padding()
        found.backend_tokenizer.no_truncation()
        return cls(found.backend_tokenizer)

    def encode(self, texts: Sequence[str], limit: int) -> list[list[int]]:
        """Each text's tokens, at most `limit` of them. A user's "</s>" or "[SEP]" is text like any other."""
        tokens: list[list[int]] = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            batch = list(texts[start : start + _TEXTS_AT_ONCE])
            if self.files:
                tokens += self.engine(batch, split_special_tokens=True)["input_ids"]
            else:
                self.engine.encode_special_tokens = True
                tokens += (it.ids for it in self.engine.encode_batch_fast(batch))
        return [start_and_end(own or [0], limit) for own in tokens]

    def save(self, folder: Path) -> None:
        if not self.files:
            (folder / "tokenizer.json").write_text(self.engine.to_str(), encoding="utf-8")
        for name, content in self.files.items():
            (folder / _PYTHON_FILES).mkdir(exist_ok=True)
            (folder / _PYTHON_FILES / name).write_bytes(content)

    @classmethod
    def load(cls, folder: Path) -> "SubwordTokenizer":
        from tokenizers import Tokenizer

        if (folder / _PYTHON_FILES).is_dir():
            require_extra("train", "This model's tokenizer, which only transformers has,")
            return cls.pretrained(folder / _PYTHON_FILES)
        return cls(Tokenizer.from_file(str(folder / "tokenizer.json")))
