"""Findings as codes, counts, words and results."""
