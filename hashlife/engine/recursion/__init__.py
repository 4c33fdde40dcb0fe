"""The Hashlife recursion, on one thread or several."""
