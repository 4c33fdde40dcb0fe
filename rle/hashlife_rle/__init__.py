"""This package reads pattern files into quadtrees and writes them back, in numpy alone. Rules stay text here."""
