"""Corpora: columns, labels, the catalogue, the data check, folds and merging."""
