"""These modules check what is claimed about a pattern's future, and find the evidence for it. They make no words."""
