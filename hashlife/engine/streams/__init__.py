"""Streams of ships that pass each other without touching are moved, not stepped."""
