"""Check the LifeWiki collection: populations at generations 0 and 300, round trips, and periods.

The folder holds `patterns.zip`, and an `expected.json` that maps each file's name to its figures.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import hashlife as hl

_CLASSIFIED_KEYS = ("period", "displacement", "apgcode")


def everything(pattern: hl.Pattern) -> tuple[object, ...]:
    """Return all that a round trip must keep."""
    return pattern, pattern.generation, pattern.name, pattern.author, pattern.comments


def faults_of(pattern: hl.Pattern, expected: dict[str, Any], classifies_all: bool) -> list[str]:
    """Return a phrase for each figure that is wrong, and for each format that changes the pattern."""
    found: dict[str, object] = {"population": pattern.population, "population_at_300": pattern.advance(300).population}
    if "period" in expected or classifies_all:
        classification = hl.classify(pattern)
        for key in _CLASSIFIED_KEYS:
            if key in expected:
                value = getattr(classification, key)
                found[key] = list(value) if isinstance(value, tuple) else value  # JSON has no tuples.
    faults = [f"{key} is {value}, not {expected[key]}" for key, value in found.items() if value != expected[key]]
    for format_name in ("rle", "mc"):
        if everything(hl.parse(pattern.to_text(format_name))) != everything(pattern):
            faults.append(f"changed by a round trip through {format_name}")
    return faults


def main() -> int:
    """Print each fault and the total, and return the exit code."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--all", action="store_true", help="also classify those without a period, which takes hours")
    options = parser.parse_args()
    expected = json.loads((options.folder / "expected.json").read_text())
    wrong = 0
    for name, entry in expected.items():
        try:
            faults = faults_of(hl.load(options.folder / "patterns.zip" / name), entry, options.all)
        except hl.HashlifeError as error:
            faults = [str(error)]
        if faults:
            wrong += 1
            print(f"{name}: {'; '.join(faults)}", flush=True)
    print(f"{len(expected) - wrong} of {len(expected)} right")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
