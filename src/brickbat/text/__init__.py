"""Cleaning, sentences, words and their vectors, and the duplicate key."""
