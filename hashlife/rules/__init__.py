"""This package holds the families of rules, their spellings and their grids.

Each family is a subclass of `Transitions`, in a file of its own. `families.py` tells them apart by spelling, and
`lookup.py` finds the rest by name, in rule files (`rule_file.py`) or among the built-in tables (`built_in.py`).
"""
