"""The quadtree in which every pattern is held, and the array work that files need of it."""
