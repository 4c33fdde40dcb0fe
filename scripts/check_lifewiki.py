"""Check the LifeWiki collection: populations at generations 0 and 300, round trips, and periods.

The folder holds `patterns.zip` and an `expected.json` that maps each file's name to its figures.
With `--all` after the folder, files without an expected period are classified too, which takes hours.
"""

import json
import sys
import zipfile
from pathlib import Path
from typing import Any

import hashlife as hl


def everything(pattern: hl.Pattern) -> tuple[object, ...]:
    return pattern, pattern.generation, pattern.name, pattern.author, pattern.comments


def faults_of(data: bytes, expected: dict[str, Any]) -> list[str]:
    pattern = hl.parse(data)
    found = {"population": pattern.population, "population_at_300": pattern.advance(300).population}
    if "period" in expected or "--all" in sys.argv:
        classified = hl.classify(pattern)
        found |= {key: getattr(classified, key) for key in ("period", "displacement", "apgcode") if key in expected}
        found = json.loads(json.dumps(found))
    faults = [f"{key} is {value}, not {expected[key]}" for key, value in found.items() if value != expected[key]]
    lossy = [name for name in ("rle", "mc") if everything(hl.parse(pattern.to_text(name))) != everything(pattern)]
    return faults + [f"changed by a round trip through {name}" for name in lossy]


def main(folder: Path) -> int:
    expected = json.loads((folder / "expected.json").read_text())
    wrong = 0
    with zipfile.ZipFile(folder / "patterns.zip") as archive:
        for name, entry in expected.items():
            try:
                faults = faults_of(archive.read(name), entry)
            except hl.HashlifeError as error:
                faults = [str(error)]
            if faults:
                wrong += 1
                print(f"{name}: {'; '.join(faults)}", flush=True)
    print(f"{len(expected) - wrong} of {len(expected)} right")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
