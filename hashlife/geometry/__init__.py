"""Moving, combining and comparing trees, at a cost that follows distinct nodes. Nothing here steps."""
