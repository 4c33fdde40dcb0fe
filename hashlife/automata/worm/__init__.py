"""Paterson's worms eat their way along the edges of the triangular grid."""
