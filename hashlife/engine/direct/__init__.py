"""Stepping without memos."""
