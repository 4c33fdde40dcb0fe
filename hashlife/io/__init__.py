"""Patterns from and to files, and runs that survive."""
