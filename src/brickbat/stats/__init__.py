"""Metrics, intervals, significance tests and their tables."""
