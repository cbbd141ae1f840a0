"""Scoring saved models and files of predictions."""
