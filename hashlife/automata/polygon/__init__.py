"""The polygon game."""
