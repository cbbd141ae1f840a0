"""The setting shared by members that can start from pretrained word vectors."""

from pathlib import Path

from brickbat.models.member import Settings
from brickbat.storage import file_digest
from brickbat.text.vectors import vector_size


class VectorSettings(Settings):
    #: A file of word vectors. Its dimension replaces the member's own.
    vectors: Path | None = None

    def vectors_identity(self) -> tuple[int, str] | None:
        return (vector_size(self.vectors), file_digest(self.vectors)) if self.vectors else None
