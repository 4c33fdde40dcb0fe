"""This package runs Life backwards with a SAT solver, to find parents, Gardens of Eden and twins."""
