"""A tree as pixels, at a cost that follows the pixels."""
