"""Langton's ant walks a grid of coloured cells, and turns by the colour that it finds."""
