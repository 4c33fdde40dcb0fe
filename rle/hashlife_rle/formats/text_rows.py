"""Rows of `.` and `O` or `*`, as plaintext and Life 1.05 have them."""

import re

import numpy as np

from hashlife_rle.digits import is_digit, numbers_ending_at
from hashlife_rle.errors import FormatError
from hashlife_rle.text import BLOCK, as_bytes, visible
from hashlife_rle.tree.builder import TreeBuilder
from hashlife_rle.tree.quadtree import Quadtree, magnitude, widened

LIVE_LETTERS = "O*oXx@"
_NOT_A_CELL = re.compile(rf"[^.{LIVE_LETTERS}]")


class Canvas:
    """Collects rows of a picture, and turns them into runs many at a time."""

    def __init__(self, memory: int) -> None:
        self._builder = TreeBuilder(memory)
        self._rows: list[str] = []
        self._starts: list[tuple[int, int]] = []
        self._size = 0

    def add_row(self, row: str, x: int, y: int, line: int) -> None:
        # Word processors turn three dots into one character.
        row = visible(row).strip().replace("\u2026", "...")
        if bad := _NOT_A_CELL.search(row):
            raise FormatError(f"unexpected {bad[0]!a} in a row of cells", line)
        for start in range(0, len(row), BLOCK):
            self._rows.append(row[start : start + BLOCK])
            self._starts.append((x + start, y))
            self._size += len(self._rows[-1]) + 16
            if self._size >= BLOCK:
                self._flush()

    def add_counted_row(self, row: str, y: int) -> int:
        """Take a row such as `23.O15.3O`, and return its width."""
        letters = as_bytes(row)
        places = np.flatnonzero(~is_digit(letters))
        digits = np.diff(places, prepend=-1) - 1
        counts = numbers_ending_at(letters, places, digits)
        counts[digits == 0] = 1
        ends = widened(counts, magnitude(counts) * len(counts)).cumsum()
        live = (letters[places] != ord(".")) & (counts != 0)
        self._builder.add_runs((ends - counts)[live], np.full(live.sum(), y), counts[live])
        return int(ends[-1])

    def _flush(self) -> None:
        if self._rows:
            live = as_bytes(".".join(self._rows)) != ord(".")
            edges = np.flatnonzero(np.diff(live, prepend=False, append=False))
            firsts = np.cumsum([0] + [len(row) + 1 for row in self._rows])
            rows = firsts.searchsorted(edges[::2], "right") - 1
            starts = np.array(self._starts, object)
            starts = widened(starts, np.abs(starts).max())[rows]
            self._builder.add_runs(starts[:, 0] + (edges[::2] - firsts[rows]), starts[:, 1], np.diff(edges)[::2])
        self._rows, self._starts, self._size = [], [], 0

    def finish(self) -> Quadtree:
        self._flush()
        return self._builder.finish()
