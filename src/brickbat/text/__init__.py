"""Cleaning steps, word vectors and the duplicate key."""
