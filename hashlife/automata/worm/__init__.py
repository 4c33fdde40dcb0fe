"""Paterson's worms."""
