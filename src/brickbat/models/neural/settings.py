"""What a Keras member's preset may set."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from brickbat.models.member import EpochSettings
from brickbat.models.vector_settings import VectorSettings


class NeuralSettings(VectorSettings, EpochSettings):
    vocabulary: PositiveInt = 20_000
    dimension: PositiveInt = 64
    #: The widths of the convolutions that read the embeddings side by side. Empty for none.
    kernels: tuple[PositiveInt, ...] = (3,)
    filters: PositiveInt = 64
    #: Max pooling between the convolutions and the recurrent layers.
    pool: int = Field(2, ge=1, le=8)
    recurrent: Literal["lstm", "gru"] = "lstm"
    recurrent_layers: NonNegativeInt = 1
    units: PositiveInt = 32
    dense: PositiveInt = 32
    dropout: float = Field(0.3, ge=0, lt=1)
    learning_rate: PositiveFloat = 3e-3
