"""Read every file of a folder of forms, and compare with the folder's `expected.json`.

An entry gives `cells` (moved to the origin) and `rule`, perhaps with `position` and `generation`, or
else `refuse`: words that the error must hold.
"""

import json
import sys
from pathlib import Path
from typing import Any

import hashlife as hl


def fault(path: Path, expected: dict[str, Any]) -> str | None:
    try:
        pattern = hl.load(path)
    except hl.HashlifeError as error:
        cause = str(error).removeprefix(str(path)).lower()
        named = "refuse" in expected and all(word.lower() in cause for word in expected["refuse"])
        return None if named else f"refused: {error}"
    x, y, _, _ = pattern.bounds or (0, 0, 0, 0)
    found = {
        "cells": sorted([cell_x - x, cell_y - y] for cell_x, cell_y in pattern.cells()),
        "rule": str(pattern.rule.plain),
        "position": [x, y],
        "generation": pattern.generation,
        "refuse": None,
    }
    wrong = [key for key in found if key in expected and found[key] != expected[key]]
    return f"wrong {', '.join(wrong)}" if wrong else None


def main(folder: Path) -> int:
    expected = json.loads((folder / "expected.json").read_text())
    faults = {name: found for name, entry in expected.items() if (found := fault(folder / name, entry))}
    for name, found in faults.items():
        print(f"{name}: {found}")
    print(f"{len(expected) - len(faults)} of {len(expected)} right")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
