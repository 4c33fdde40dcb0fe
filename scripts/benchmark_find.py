"""Time `find` beside lifelib's `match`, inside the process, and check that their counts agree.

Each looks for an eater with a margin of one cell: as it is given, and then in its eight orientations.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import lifelib

import hashlife as hl
from timing import print_row


def timed(count: Callable[[], int]) -> tuple[float, int]:
    began = time.perf_counter()
    found = count()
    return time.perf_counter() - began, found


def matched(whole: Any, parts: list[Any]) -> int:
    return sum(whole.match(part, halo="3o$3o$3o!").population for part in parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="+")
    eater = hl.load("eater")
    eater.count(eater)
    print_row("Pattern", "Orientations", "Count", "hashlife", "lifelib", "Ratio", is_heading=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name in parser.parse_args().patterns:
            (pattern := hl.load(name)).save(path := Path(scratch, "pattern.mc"))
            for exact in (True, False):
                tree = lifelib.load_rules("b3s23").lifetree(memory=2000, n_layers=1)  # One that remembers nothing.
                parts = [
                    tree.pattern(form.with_notes(name="", author="", comments="").to_text())
                    for form in ([eater] if exact else eater.orientations())
                ]
                ours, count = timed(partial(pattern.count, eater, exact=exact))
                theirs, their_count = timed(partial(matched, tree.load(str(path)), parts))
                assert count == their_count, (count, their_count)
                print_row(
                    Path(name).stem, len(parts), count, f"{ours:.3f} s", f"{theirs:.3f} s", f"{theirs / ours:.1f}"
                )


if __name__ == "__main__":
    main()
