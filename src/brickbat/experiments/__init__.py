"""Units and their cache, cross-validation, significance and the run folder."""
