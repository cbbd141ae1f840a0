"""The saved model, and predicting with it. Nothing here needs a training library."""
