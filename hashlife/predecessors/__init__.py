"""Life backwards, by SAT solver: parents, Gardens of Eden and twins."""
