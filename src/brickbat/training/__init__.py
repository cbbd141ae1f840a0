"""Tasks, recipes, units, votes, searches and distillation."""
