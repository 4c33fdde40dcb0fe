"""The base case of Hashlife: the only part that depends on the rule."""
