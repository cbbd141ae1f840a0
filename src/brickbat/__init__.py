"""Offensive-language ensembles, with evidence that they are strong."""
