"""What a transformer member's preset may set."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from brickbat.models.member import EpochSettings


class TransformerSettings(EpochSettings):
    #: A Hugging Face name or a folder.
    model: str
    #: Keep only this many of the encoder's lowest layers. BERT-shaped encoders only.
    layers: PositiveInt | None = None
    #: The top layers that are trained. "all" trains the embeddings too, as the papers do.
    trained_layers: PositiveInt | Literal["all"] = 4
    pooling: Literal["first", "mean"] = "mean"
    learning_rate: PositiveFloat = 1e-4
    head_learning_rate: PositiveFloat = 1e-3
    weight_decay: NonNegativeFloat = 0.01
    dropout: float = Field(0.0, ge=0, lt=1)
    #: How the folds' models are joined. Averaged weights predict at the cost of one model.
    average: Literal["weights", "probabilities"] = "weights"

    def effort(self, rows: int) -> float:
        # The last layer runs for one token a text, and the frozen layers cost each fold about half a layer.
        trained = 13 if self.trained_layers == "all" else self.trained_layers
        return self.epochs_for(rows) * (trained - 0.7) + 0.5
