"""A transformer that is saved as ONNX, and so predicts without torch."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from brickbat.arrays import Floats, softmax
from brickbat.models.member import Lesson, Member
from brickbat.models.onnx_runtime import open_session
from brickbat.models.tokens import encode
from brickbat.models.transformer.settings import TransformerSettings
from brickbat.storage import read_json, write_json

_TOKENS_PER_BATCH = 1024


class OnnxTransformer(Member[TransformerSettings]):
    """It stays in fp32: ONNX Runtime's dynamic int8 makes a text's answer depend on its batch."""

    schema = TransformerSettings
    libraries = ("torch", "transformers", "tokenizers", "onnxruntime")
    takes_focal_loss = True
    cost = 40.0
    start_up = 5.0

    def _trainer(self) -> Any:
        from brickbat.models.transformer.member import Transformer

        return Transformer(self.settings, self.classes)

    def prepare(self) -> Any:
        return self._trainer().prepare()

    def hardware(self) -> str | None:
        return str(self._trainer().hardware())

    def fit(self, lesson: Lesson) -> None:
        from brickbat.models.transformer.onnx_graph import to_onnx

        trained = self._trainer()
        trained.fit(lesson)
        self._use(to_onnx(trained.network), trained.tokenizer, trained.token_limit())

    def _use(self, graph: bytes, tokenizer: Tokenizer, token_limit: int) -> None:
        self._graph, self._tokenizer, self._token_limit = graph, tokenizer, token_limit
        self._session = open_session(graph, threads=0)

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        tokens = encode(self._tokenizer, texts, self._token_limit)
        by_length = defaultdict(list)
        for row, own in enumerate(tokens):
            by_length[len(own)].append(row)
        logits = np.empty((len(texts), self.classes))
        for length, rows in by_length.items():
            size = max(1, _TOKENS_PER_BATCH // length)
            for start in range(0, len(rows), size):
                batch = rows[start : start + size]
                ids = np.array([tokens[row] for row in batch], dtype=np.int64)
                logits[batch] = self._session.run(None, {"ids": ids})[0]
        return softmax(logits)

    def save(self, folder: Path) -> None:
        (folder / "network.onnx").write_bytes(self._graph)
        (folder / "tokenizer.json").write_text(self._tokenizer.to_str(), encoding="utf-8")
        write_json(folder / "limits.json", {"tokens": self._token_limit})

    def load(self, folder: Path) -> None:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._use(
            (folder / "network.onnx").read_bytes(), tokenizer, read_json(folder / "limits.json")["tokens"]
        )
