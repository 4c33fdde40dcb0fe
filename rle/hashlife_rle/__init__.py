"""Pattern files to quadtrees and back, in numpy alone. Rules stay text here."""
