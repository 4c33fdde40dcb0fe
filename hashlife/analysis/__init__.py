"""What becomes of a pattern: its lifespan, its ash and its class. `docs/analysis.md` gives the proofs."""
