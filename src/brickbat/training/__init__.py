"""Tasks, recipes, units, votes, searches and distillation."""

from brickbat.errors import require_extra

require_extra("train", "Training")
