"""Langton's ant."""
