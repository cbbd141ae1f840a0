"""Fine-tuned transformers: a frozen, cached bottom and a trained top."""
