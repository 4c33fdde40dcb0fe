"""In the polygon game, each cell goes from empty to Square, Triangle, Hexagon and Octagon."""
