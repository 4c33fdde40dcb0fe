"""What is proved, or else observed, about a pattern's future."""
