"""Stepping and geometry on quadtrees. Only stepping imports numba, and only when it is first used."""
