"""Translating with local transformers models, such as Opus-MT or T5."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.metadata import version
from typing import Any

from brickbat.batching import batches_by_length
from brickbat.errors import InputError
from brickbat.pretrained import find_pretrained, load_generator, padded, revision
from brickbat.progress import bar
from brickbat.storage import read_json
from brickbat.text.characters import collapse_whitespace
from brickbat.translation.translator import TOO_LONG, Translation, Translator, language_name

OPUS_MT = "Helsinki-NLP/opus-mt-{language}-{pivot}+Helsinki-NLP/opus-mt-{pivot}-{language}"

_LONGEST_TEXT = 250  # Tokens, so that twice as many still fit these models' 512 positions.
_BATCH_TOKENS = 768
_PROMPTED = ("t5", "mt5", "umt5")
_NEED_LANGUAGE_TOKENS = ("m2m_100", "mbart", "nllb-moe")


class LocalModels(Translator):
    """One model translates into the pivot language and another back."""

    def __init__(self, names: str, language: str) -> None:
        super().__init__(language)
        self._names = [name.strip() for name in names.split("+")]
        if len(self._names) != 2 or not all(self._names):
            raise InputError(
                "--translator hf takes two models, as in hf:OUT_MODEL+BACK_MODEL. "
                "Each is a name or a folder, and may hold {pivot}."
            )
        self.default_pivots = ("de", "es", "it", "fr") if "{pivot}" in names else ("de",)
        self._models: dict[str, _Model] = {}

    def check(self, pivots: Sequence[str]) -> None:
        for pivot in pivots:
            for back in (False, True):
                model = self._model(pivot, back)
                if len(pivots) > 1 and "{pivot}" not in self._names[back] and not model.prompted:
                    raise InputError(
                        f'"{model.name}" cannot be told which language to use. '
                        "Give one pivot, or put {pivot} in the models' names."
                    )
                model.prompt(*self.direction(pivot, back))
                _ = model.loaded

    def translate(self, texts: Sequence[str], pivot: str, back: bool) -> list[Translation]:
        model = self._model(pivot, back)
        prompt, files = model.prompt(*self.direction(pivot, back)), revision(model.folder)
        keys = {text: ["hf", files, version("transformers"), prompt, text] for text in texts}
        results = {text: json.loads(stored) for text, key in keys.items() if (stored := self.cache.read(key))}
        if pending := [text for text in keys if text not in results]:
            with bar("Translating, {} to {}".format(*self.direction(pivot, back)), len(pending)) as advance:
                for number, result in model.generate([prompt + text for text in pending]):
                    self.cache.write(keys[pending[number]], json.dumps(result).encode())
                    results[pending[number]] = result
                    advance(1)
        return [Translation(*results[text]) for text in texts]

    def _model(self, pivot: str, back: bool) -> "_Model":
        name = self._names[back].replace("{pivot}", pivot).replace("{language}", self.language)
        if name not in self._models:
            # One pivot's two models are all that need be in memory.
            self._models = dict(list(self._models.items())[-1:]) | {name: _Model(name)}
        return self._models[name]


class _Model:
    def __init__(self, name: str) -> None:
        self.name, self.folder = name, find_pretrained(name)
        try:
            family = read_json(self.folder / "config.json").get("model_type")
        except ValueError:
            raise InputError(f"{name}: config.json is damaged. Download the model again.") from None
        if family in _NEED_LANGUAGE_TOKENS:
            raise InputError(f'"{name}": {family} models are not supported. Use Opus-MT or T5 models.')
        self.prompted = family in _PROMPTED

    def prompt(self, source: str, target: str) -> str:
        if not self.prompted:
            return ""
        return f"translate {language_name(source)} to {language_name(target)}: "

    @cached_property
    def loaded(self) -> tuple[Any, Any]:
        import torch

        # Entries are per text, and in bf16 a text's translation would depend on its batch.
        return load_generator(self.name, "AutoModelForSeq2SeqLM", "translation model", torch.float32)

    def generate(self, texts: Sequence[str]) -> Iterator[tuple[int, Translation]]:
        """Each text's number and its greedy translation, as they are finished."""
        tokenizer, model = self.loaded
        tokens = dict(enumerate(tokenizer(list(texts))["input_ids"]))
        fitting = [number for number in tokens if len(tokens[number]) <= _LONGEST_TEXT]
        yield from ((number, TOO_LONG) for number in tokens.keys() - set(fitting))
        for batch in batches_by_length(fitting, _BATCH_TOKENS, lambda number: len(tokens[number])):
            limits = [2 * len(tokens[number]) + 8 for number in batch]
            outputs = model.generate(
                **padded(tokenizer, [tokens[number] for number in batch]),
                do_sample=False,
                num_beams=1,
                max_new_tokens=max(limits) + 1,
            )
            for number, limit, output in zip(batch, limits, outputs.tolist(), strict=True):
                # Each text has its own limit, whatever its batch. The first token only starts the decoder.
                if tokenizer.eos_token_id in output[1 : limit + 1]:
                    text = tokenizer.decode(output, skip_special_tokens=True)
                    yield number, Translation(collapse_whitespace(text))
                else:
                    yield number, Translation(failure="the model did not stop")
