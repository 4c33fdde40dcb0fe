"""Counted letters, as RLE and MCell spell cells."""

import numpy as np
from numpy.typing import NDArray

from hashlife_rle.digits import Bytes, Places, is_digit, numbers_ending_at
from hashlife_rle.errors import FormatError, LimitError
from hashlife_rle.limits import require_memory
from hashlife_rle.record import Record
from hashlife_rle.text import BLOCK, as_bytes
from hashlife_rle.tree.builder import TreeBuilder
from hashlife_rle.tree.quadtree import Integers, magnitude, widened

PIECE = 1 << 16
"""Letters parsed at a time: few enough that the working arrays stay in the processor's cache."""
_NEW_ROW, _PREFIX, _UNKNOWN = -1, -2, -3


def _meanings(first_prefix: str) -> NDArray[np.int16]:
    meanings = np.full(256, _UNKNOWN, np.int16)
    meanings[list(b"b.")] = 0
    meanings[ord("A") : ord("X") + 1] = range(1, 25)
    meanings[list(b"oz")] = 1
    meanings[ord(first_prefix) : ord(first_prefix) + 10] = _PREFIX
    meanings[ord("$")] = _NEW_ROW
    return meanings


class RunReader:
    """Turns the cells' text into runs, a piece at a time. A piece may end anywhere."""

    def __init__(self, record: Record, memory: int, first_prefix: str = "p") -> None:
        """States above 24 take two letters, of which the first is one of ten from `first_prefix` on."""
        self.builder = TreeBuilder(memory)
        self._record, self._memory = record, memory
        self._first_prefix, self._meanings = ord(first_prefix), _meanings(first_prefix)
        self._x = self._y = self._widest = 0
        self._unfinished = np.zeros(0, np.uint8)
        self.is_closed = False

    def add(self, text: str, line: int) -> None:
        for start in range(0, len(text), PIECE):
            self._add_piece(text[start : start + PIECE], line)
            line += text.count("\n", start, start + PIECE)

    def _add_piece(self, piece: str, line: int) -> None:
        raw = as_bytes(piece)
        inked = (raw > ord(" ")) | ((raw < ord("\t")) | (raw > ord("\r")) & (raw != ord(" ")))
        text, carried = np.concatenate([self._unfinished, raw[inked]]), len(self._unfinished)

        def letter_and_line(place: int) -> tuple[str, int]:
            place = int(np.flatnonzero(inked)[max(place - carried, 0)])
            return piece[place], line + piece.count("\n", 0, place)

        tags = np.flatnonzero(~is_digit(text))
        if piece.endswith("!"):
            self.is_closed, tags = True, tags[:-1]
        elif len(tags) and tags[-1] == len(text) - 1 and self._meanings[text[-1]] == _PREFIX:
            tags = tags[:-1]
        self._unfinished = text[tags[-1] + 1 :] if len(tags) else text
        if len(self._unfinished) > BLOCK:
            raise LimitError(f"line {line}: a count has too many digits")
        if not len(tags):
            return
        digits = np.diff(tags, prepend=-1) - 1
        counts = numbers_ending_at(text, tags, digits)
        counts += digits == 0
        meanings = self._meanings.take(text.take(tags))
        if meanings.min() < _NEW_ROW:
            _join_prefixes(text, tags, counts, meanings, self._first_prefix)
            if meanings.min() < _NEW_ROW:
                letter, line = letter_and_line(tags[meanings.argmin()])
                raise FormatError(f"unexpected {letter!a} among the cells", line)
        if meanings.max() > max(self._record.highest_state[0], 1):
            self._record.note_state(int(meanings.max()), letter_and_line(tags[meanings.argmax()])[1])
        self._add_runs(counts, meanings)

    def _add_runs(self, counts: Integers, meanings: Integers) -> None:
        reach = magnitude(counts) * len(counts) + self._x + self._y
        if reach >> 62:
            require_memory(len(counts) * 6 * (40 + reach.bit_length() // 7), self._memory)
        counts = widened(counts, reach)
        breaks = np.flatnonzero(meanings == _NEW_ROW)
        row_ys = np.append(self._y, counts[breaks]).cumsum() if len(breaks) else np.array([self._y], counts.dtype)
        counts[breaks] = 0
        passed = counts.cumsum()
        row_starts = np.concatenate([np.array([-self._x], counts.dtype), passed[breaks]])
        live = np.flatnonzero((meanings > 0) & (counts != 0))
        per_row = np.diff(live.searchsorted(breaks), prepend=0, append=len(live))
        lengths = counts[live]
        xs, states = passed[live] - lengths - row_starts.repeat(per_row), meanings[live] if meanings.max() > 1 else None
        self.builder.add_runs(xs, row_ys.repeat(per_row), lengths, states)
        widths = np.append(passed[breaks], passed[-1:]) - row_starts
        self._x, self._y, self._widest = int(widths[-1]), int(row_ys[-1]), max(self._widest, int(widths.max()))

    def is_whole(self, declared: tuple[int, int] | None, is_line_open: bool) -> bool:
        """Return whether nothing is missing from a pattern that has no `!`.

        Either `$` has closed every row that the header declares, or the text ends at a line end and fills that size.
        """
        if len(self._unfinished) or declared is None:
            return not len(self._unfinished)
        if not self._x and 0 < declared[1] <= self._y:
            return True
        height = self._y + bool(self._x)
        return not is_line_open and self._widest >= declared[0] and height >= max(declared[1], 1)


def _join_prefixes(text: Bytes, tags: Places, counts: Integers, meanings: Integers, first: int) -> None:
    """A lone x or y is a live cell that a synthesis marks."""
    prefixes = np.flatnonzero(meanings == _PREFIX)
    following = text[np.minimum(tags[prefixes] + 1, len(text) - 1)]
    joined = prefixes[(following >= ord("A")) & (following <= ord("X"))]
    meanings[prefixes] = np.where(text[tags[prefixes]] >= ord("x"), 1, _UNKNOWN)
    meanings[joined + 1] += 24 * (text[tags[joined]].astype(np.int16) - first + 1)
    counts[joined + 1] = counts[joined]
    meanings[joined] = counts[joined] = 0
