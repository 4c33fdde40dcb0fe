"""Cut a pattern into still lifes, oscillators and spaceships."""
