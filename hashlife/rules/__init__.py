"""Rules: their families, spellings and grids."""
