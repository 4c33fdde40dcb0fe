"""Stepping and geometry on quadtrees."""
