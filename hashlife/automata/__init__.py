"""These are direct engines for Langton's ant, Paterson's worms and the polygon game, on one kind of sparse grid."""
