"""Time `find` beside lifelib's `match`, inside the process, and check that their counts agree.

Each looks for an eater with a margin of one cell: as it is given, and then in its eight orientations.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import lifelib

import hashlife as hl
from timing import print_heading, print_row

MARGIN_OF_ONE_CELL = "3o$3o$3o!"


def our_count(pattern: hl.Pattern, part: hl.Pattern, exact: bool) -> tuple[int, float]:
    """Return how often hashlife finds a part, and the seconds that it takes."""
    began = time.perf_counter()
    count = pattern.count(part, exact=exact)
    return count, time.perf_counter() - began


def lifelib_count(path: Path, forms: list[hl.Pattern]) -> tuple[int, float]:
    """Return how often lifelib finds any of the forms in a file's pattern, and the seconds that it takes."""
    tree = lifelib.load_rules("b3s23").lifetree(memory=2000, n_layers=1)  # A new tree remembers no earlier search.
    whole = tree.load(str(path))
    parts = [tree.pattern(form.with_notes(name="", author="", comments="").to_text()) for form in forms]
    began = time.perf_counter()
    count = sum(whole.match(part, halo=MARGIN_OF_ONE_CELL).population for part in parts)
    return count, time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="+")
    options = parser.parse_args()
    eater = hl.load("eater")
    eater.count(eater)  # This loads the kernels, so that no timed search does.
    print_heading("Pattern", "Orientations", "Count", "hashlife", "lifelib", "Ratio")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "pattern.mc")
        for name in options.patterns:
            pattern = hl.load(name)
            pattern.save(path)
            for exact in (True, False):
                forms = [eater] if exact else list(eater.orientations())
                count, ours = our_count(pattern, eater, exact)
                their_count, theirs = lifelib_count(path, forms)
                if count != their_count:
                    sys.exit(f"hashlife finds {count} in {name}, and lifelib {their_count}")
                ratio = f"{theirs / ours:.1f}"
                print_row(Path(name).stem, len(forms), count, f"{ours:.3f} s", f"{theirs:.3f} s", ratio)


if __name__ == "__main__":
    main()
