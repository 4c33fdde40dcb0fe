"""Each module here has one kind of fate, with the `Prover` that finds it. `interface.py` says what they share."""
