"""This package finds the sources of patterns, gives records their rules, and writes files safely."""
