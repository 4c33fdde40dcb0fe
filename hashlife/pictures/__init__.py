"""This package draws patterns, ants, worms and polygons as PNG, animated GIF, SVG or text, and plots populations."""
