"""A run's `report.html`. Each section has a module for its figures and a template for its words."""
