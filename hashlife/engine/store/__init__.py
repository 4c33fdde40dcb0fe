"""The hash tables that hold leaves, nodes and results, and their memory."""
