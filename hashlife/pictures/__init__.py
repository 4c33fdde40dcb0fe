"""Pictures of patterns, ants, worms and polygons: PNG, animated GIF, SVG and text."""
