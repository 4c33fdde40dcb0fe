"""Read counted letters such as `2b3o$`, in which RLE and MCell spell their cells."""

import numpy as np
from numpy.typing import NDArray

from hashlife_rle.digits import Bytes, Places, counts_before, is_digit
from hashlife_rle.errors import FormatError, LimitError
from hashlife_rle.limits import require_memory
from hashlife_rle.record import Record
from hashlife_rle.text import BLOCK, as_bytes
from hashlife_rle.tree.builder import TreeBuilder
from hashlife_rle.tree.quadtree import INT64_LIMIT, Integers, big_number_bytes, magnitude, widened

PIECE = 1 << 16
"""This many letters are parsed at a time, so that the working arrays stay in the processor's cache."""

# A letter's meaning is the state of its cells, or one of these.
_NEW_ROW = -1
_PREFIX = -2
_UNKNOWN = -3

_CAPITALS = 24
"""A to X are the states from 1 to 24. The first prefix adds 24 to them, the second 48, and so on."""

_PREFIXES = 10
"""This many reach state 255."""

_ARRAYS_OF_COUNTS = 6
"""Working out where the runs lie takes so many arrays as long as the counts."""


def _meanings(first_prefix: str) -> NDArray[np.int16]:
    """Return the meaning of each byte. A prefix wins over a letter's other meaning, as `b` does in MCell."""
    meanings = np.full(256, _UNKNOWN, np.int16)
    meanings[list(b"b.")] = 0
    meanings[ord("A") : ord("A") + _CAPITALS] = range(1, _CAPITALS + 1)
    meanings[list(b"oz")] = 1
    meanings[ord(first_prefix) : ord(first_prefix) + _PREFIXES] = _PREFIX
    meanings[ord("$")] = _NEW_ROW
    return meanings


class RunReader:
    """This turns the text of cells into runs in its `builder`, a piece at a time. A piece may end anywhere."""

    def __init__(self, record: Record, memory: int, first_prefix: str = "p") -> None:
        """Begin a pattern that may take `memory` bytes. Its highest state will be noted in the file's `record`.

        `first_prefix` is the letter before the states from 25 to 48, which is "p" in RLE and "a" in MCell.
        """
        self.builder = TreeBuilder(memory)
        self.is_closed = False
        """This says whether the `!` has come."""
        self._record = record
        self._memory = memory
        self._first_prefix = ord(first_prefix)
        self._meanings = _meanings(first_prefix)
        self._x, self._y = 0, 0
        self._widest_row = 0
        self._unfinished = np.zeros(0, np.uint8)
        """This is the count or the prefix with which the last piece ended."""

    def add(self, text: str, line: int) -> None:
        """Take the next part of the text, which begins on that line. Any `!` must be its last letter."""
        for start in range(0, len(text), PIECE):
            self._add_piece(text[start : start + PIECE], line)
            line += text.count("\n", start, start + PIECE)

    def is_whole(self, declared: tuple[int, int] | None, lacks_last_line_end: bool) -> bool:
        """Return whether nothing is missing from a pattern that has no `!`, given the size that its header declares.

        It must not stop within a run. If a size is declared, then either `$` has closed every declared row, or the text
        ends at a line end and fills the declared size. Many headers declare a height of 0, which proves nothing.
        """
        if len(self._unfinished):
            return False
        if declared is None:
            return True
        width, height = declared
        if self._x == 0 and 0 < height <= self._y:
            return True
        rows = self._y + 1 if self._x else self._y
        return not lacks_last_line_end and self._widest_row >= width and rows >= max(height, 1)

    def _add_piece(self, piece: str, line: int) -> None:
        """Turn a piece into counts and meanings, and add their runs. What is unfinished at its end is kept."""
        raw = as_bytes(piece)
        is_kept = ~_is_space(raw)
        carried = len(self._unfinished)
        text = np.concatenate([self._unfinished, raw[is_kept]])

        def letter_and_line(place_in_text: int) -> tuple[str, int]:
            place = int(np.flatnonzero(is_kept)[max(place_in_text - carried, 0)])
            return piece[place], line + piece.count("\n", 0, place)

        letters = self._places_of_letters(text, has_end_mark=piece.endswith("!"))
        self._unfinished = text[letters[-1] + 1 :] if len(letters) else text
        if len(self._unfinished) > BLOCK:
            raise LimitError(f"line {line}: a count has too many digits")
        if not len(letters):
            return
        counts = counts_before(text, letters)
        meanings = self._meanings.take(text.take(letters))
        if meanings.min() < _NEW_ROW:
            _join_prefixes(text, letters, counts, meanings, self._first_prefix)
            if meanings.min() < _NEW_ROW:
                letter, own_line = letter_and_line(letters[meanings.argmin()])
                raise FormatError(f"unexpected {letter!a} among the cells", own_line)
        highest_so_far, _ = self._record.highest_state
        if meanings.max() > max(highest_so_far, 1):
            _, own_line = letter_and_line(letters[meanings.argmax()])
            self._record.note_state(int(meanings.max()), own_line)
        self._add_runs(counts, meanings)

    def _places_of_letters(self, text: Bytes, has_end_mark: bool) -> Places:
        """Return where the letters are, without the `!`, and without a last prefix whose capital is yet to come."""
        letters = np.flatnonzero(~is_digit(text))
        if has_end_mark:
            self.is_closed = True
            return letters[:-1]
        ends_in_prefix = len(text) > 0 and self._meanings[text[-1]] == _PREFIX
        return letters[:-1] if ends_in_prefix else letters

    def _add_runs(self, counts: Integers, meanings: Integers) -> None:
        """Work out where each run lies, and give the live ones to the builder.

        All the rows are first laid end to end. A run's x is then its place on that line, less that of its row's start.
        """
        reach = magnitude(counts) * len(counts) + self._x + self._y
        if reach >= INT64_LIMIT:
            require_memory(len(counts) * _ARRAYS_OF_COUNTS * big_number_bytes(reach), self._memory)
        counts = widened(counts, reach)

        breaks = np.flatnonzero(meanings == _NEW_ROW)
        row_ys = np.concatenate([np.array([self._y], counts.dtype), counts[breaks]]).cumsum()
        counts[breaks] = 0
        run_ends = counts.cumsum()
        row_starts = np.concatenate([np.array([-self._x], counts.dtype), run_ends[breaks]])

        live = np.flatnonzero((meanings > 0) & (counts != 0))
        live_per_row = np.diff(live.searchsorted(breaks), prepend=0, append=len(live))
        lengths = counts[live]
        xs = run_ends[live] - lengths - row_starts.repeat(live_per_row)
        states = meanings[live] if meanings.max() > 1 else None
        self.builder.add_runs(xs, row_ys.repeat(live_per_row), lengths, states)

        row_widths = np.append(run_ends[breaks], run_ends[-1:]) - row_starts
        self._x, self._y = int(row_widths[-1]), int(row_ys[-1])
        self._widest_row = max(self._widest_row, int(row_widths.max()))


def _is_space(text: Bytes) -> NDArray[np.bool_]:
    is_tab_or_line_end = (text >= ord("\t")) & (text <= ord("\r"))
    return np.asarray((text == ord(" ")) | is_tab_or_line_end)


def _join_prefixes(text: Bytes, letters: Places, counts: Integers, meanings: Integers, first_prefix: int) -> None:
    """Move each prefix's count and its share of the state to the capital after it, and leave an empty run behind.

    A lone x or y is a live cell that a synthesis marks. Any other lone prefix becomes unknown.
    """
    prefixes = np.flatnonzero(meanings == _PREFIX)
    places = letters[prefixes]
    meanings[prefixes] = np.where(text[places] >= ord("x"), 1, _UNKNOWN)
    following = text[np.minimum(places + 1, len(text) - 1)]
    joined = prefixes[(following >= ord("A")) & (following < ord("A") + _CAPITALS)]
    prefix_numbers = text[letters[joined]].astype(np.int16) - first_prefix + 1
    meanings[joined + 1] += _CAPITALS * prefix_numbers
    counts[joined + 1] = counts[joined]
    meanings[joined] = 0
    counts[joined] = 0
