"""Read rows of `.` and `O` or `*`, as plaintext and Life 1.05 have them."""

import re

import numpy as np

from hashlife_rle.digits import counts_before, is_digit
from hashlife_rle.errors import FormatError
from hashlife_rle.text import BLOCK, as_bytes, visible
from hashlife_rle.tree.builder import TreeBuilder
from hashlife_rle.tree.quadtree import Quadtree, magnitude, widened

LIVE_LETTERS = "O*oXx@"
_NOT_A_CELL = re.compile(rf"[^.{LIVE_LETTERS}]")

_LETTERS_PER_ROW = 16
"""Each row counts as this many more letters, so that a batch of very short rows stays small too."""


class Canvas:
    """This collects the rows of a picture, and turns them into runs many at a time."""

    def __init__(self, memory: int) -> None:
        self._builder = TreeBuilder(memory)
        self._rows: list[str] = []
        self._row_starts: list[tuple[int, int]] = []
        self._size = 0

    def add_row(self, row: str, x: int, y: int, line: int) -> None:
        """Take a row whose first cell is (x, y). `line` is its number in the text, for errors."""
        row = visible(row).strip().replace("\u2026", "...")  # Word processors turn three dots into one character.
        if bad := _NOT_A_CELL.search(row):
            raise FormatError(f"unexpected {bad[0]!a} in a row of cells", line)
        for start in range(0, len(row), BLOCK):
            piece = row[start : start + BLOCK]
            self._rows.append(piece)
            self._row_starts.append((x + start, y))
            self._size += len(piece) + _LETTERS_PER_ROW
            if self._size >= BLOCK:
                self._flush()

    def add_counted_row(self, row: str, y: int) -> int:
        """Take a row such as `23.O15.3O` that begins at x = 0, and return its width."""
        text = as_bytes(row)
        letters = np.flatnonzero(~is_digit(text))
        counts = counts_before(text, letters)
        ends = widened(counts, magnitude(counts) * len(counts)).cumsum()
        is_live = (text[letters] != ord(".")) & (counts != 0)
        xs = (ends - counts)[is_live]
        self._builder.add_runs(xs, np.full(len(xs), y), counts[is_live])
        return int(ends[-1])

    def finish(self) -> Quadtree:
        """Return the tree of all the rows."""
        self._flush()
        return self._builder.finish()

    def _flush(self) -> None:
        """Find the runs of the waiting rows all at once, by laying them end to end with a dead cell between."""
        if not self._rows:
            return
        is_live = as_bytes(".".join(self._rows)) != ord(".")
        edges = np.flatnonzero(np.diff(is_live, prepend=False, append=False))
        run_starts = edges[::2]
        lengths = edges[1::2] - run_starts
        row_places = np.cumsum([0] + [len(row) + 1 for row in self._rows])
        rows = row_places.searchsorted(run_starts, "right") - 1
        corners = np.array(self._row_starts, object)
        row_xs, row_ys = widened(corners, np.abs(corners).max())[rows].T
        self._builder.add_runs(row_xs + (run_starts - row_places[rows]), row_ys, lengths)
        self._rows = []
        self._row_starts = []
        self._size = 0
