"""These modules cut a pattern into still lifes, oscillators and spaceships, and work out whether those ever meet."""
