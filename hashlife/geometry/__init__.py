"""This package moves, combines, compares and matches trees, at a cost that follows distinct nodes. It never steps."""
