"""Tables in and out, corpora, the catalogue, the data check, folds and merging."""
