"""The fast path: compiled code that runs a small pattern to ash."""
