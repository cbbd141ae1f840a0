"""A run's `report.html`: modules for its figures, and templates for its words."""
