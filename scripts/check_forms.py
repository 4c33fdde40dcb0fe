"""Read every file of a folder of forms, and compare it with the folder's `expected.json`.

An entry there gives `cells`, moved to the origin, and `rule`, perhaps with `position` and `generation`. Or it gives
`refuse`, which lists words that the error must hold.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import hashlife as hl


def fault_of(path: Path, expected: dict[str, Any]) -> str | None:
    """Return what is wrong with the reading of one file, or None if it is right."""
    try:
        pattern = hl.load(path)
    except hl.HashlifeError as error:
        cause = str(error).removeprefix(str(path)).lower()
        is_right = "refuse" in expected and all(word.lower() in cause for word in expected["refuse"])
        return None if is_right else f"refused: {error}"
    if "refuse" in expected:
        return "read, but should have been refused"
    left, top, _, _ = pattern.bounds or (0, 0, 0, 0)
    found = {
        "cells": sorted([x - left, y - top] for x, y in pattern.cells()),
        "rule": str(pattern.rule.plain),
        "position": [left, top],
        "generation": pattern.generation,
    }
    wrong = [key for key in found if key in expected and found[key] != expected[key]]
    return f"wrong {', '.join(wrong)}" if wrong else None


def main() -> int:
    """Print each fault and the total, and return the exit code."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    expected = json.loads((folder / "expected.json").read_text())
    wrong = 0
    for name, entry in expected.items():
        if fault := fault_of(folder / name, entry):
            wrong += 1
            print(f"{name}: {fault}")
    print(f"{len(expected) - wrong} of {len(expected)} right")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
