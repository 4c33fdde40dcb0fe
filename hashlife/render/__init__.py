"""This package draws a tree as pixels, at a cost that follows the pixels and not the cells."""
