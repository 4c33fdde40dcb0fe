"""Stepping. `engine.py` is the way in."""
