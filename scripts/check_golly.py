"""Step every pattern file of a folder, such as Golly's collection, and compare the cells with bgolly's.

Files that we refuse are listed with the cause.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import hashlife as hl

GENERATIONS = 100


def stepped_by_bgolly(path: Path, start: int, scratch: Path) -> hl.Pattern:
    for algorithm in ("HashLife", "RuleLoader"):  # The second is for LifeHistory.
        out = scratch / f"{algorithm}.mc"
        out.unlink(missing_ok=True)
        counts = ["-m", str(start + GENERATIONS), "-i", str(GENERATIONS)]
        rules = ["-s", "/usr/share/golly/Rules/"]
        subprocess.run(["bgolly", "-q", "-q", "-a", algorithm, *rules, *counts, "-o", out, path], capture_output=True)
        if out.exists():
            break
    return hl.load(out)


def main(folder: Path) -> int:
    counts = {"agree": 0, "differ": 0, "refused": 0}
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            try:
                pattern = hl.load(path)
            except hl.HashlifeError as error:
                counts["refused"] += 1
                print(f"refused {str(error).removeprefix(str(folder))}")
                continue
            theirs = stepped_by_bgolly(path, pattern.generation, Path(scratch))
            same = pattern.advance(theirs.generation - pattern.generation) == theirs
            counts["agree" if same and theirs.generation > pattern.generation else "differ"] += 1
            if not same or theirs.generation <= pattern.generation:
                print(f"DIFFERS {path}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    return bool(counts["differ"])


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
