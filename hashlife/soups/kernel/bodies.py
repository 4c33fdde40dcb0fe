"""Read the plainest RLE bodies straight into soups. The general reader takes many times as long as a soup lives."""

import numpy as np
from numpy.typing import NDArray

from hashlife.jit import helper, kernel
from hashlife.jit.arrays import IntArray, IntMatrix
from hashlife.soups.kernel.soup_runner import SOUP_SIDE

_DEAD, _ALIVE, _NEW_ROW, _END, _ZERO, _NEW_LINE = b"bo$!0\n"


def read_bodies(lines: list[str]) -> tuple[NDArray[np.uint32], NDArray[np.bool_]]:
    """Return the columns of each line's pattern, and whether the line was read. No line may hold a line end.

    A line is read if it has only counts, `b`, `o` and `$`, ends in `!`, and has no live cell outside a soup's square.
    Any other line is left to the general reader, and its columns mean nothing.
    """
    text = "\n".join([*lines, ""]).encode("ascii", "replace")
    columns = np.zeros((len(lines), SOUP_SIDE), np.uint32)
    is_read = np.zeros(len(lines), np.uint8)
    _read_lines(np.frombuffer(text, np.uint8), columns, is_read)
    return columns, is_read.view(bool)


@kernel
def _read_lines(text: IntArray[np.uint8], columns: IntMatrix[np.uint32], is_read: IntArray[np.uint8]) -> None:
    place = 0
    for line in range(len(columns)):
        place = _read_runs(text, place, columns[line])
        is_read[line] = text[place] == _END and text[place + 1] == _NEW_LINE
        while text[place] != _NEW_LINE:
            place += 1
        place += 1


@helper
def _read_runs(text: IntArray[np.uint8], place: int, columns: IntArray[np.uint32]) -> int:
    """Draw the runs from that place on into a soup's columns. Return the place of the first that is not understood."""
    x, y = 0, 0
    while True:
        length, letter_place = _read_count(text, place)
        letter = text[letter_place]
        if letter == _NEW_ROW:
            x = 0
            y += length
        elif letter == _DEAD:
            x += length
        elif letter == _ALIVE and x + length <= SOUP_SIDE and y < SOUP_SIDE:
            for column in range(x, x + length):
                columns[column] |= 1 << y
            x += length
        else:
            return place
        place = letter_place + 1


@helper
def _read_count(text: IntArray[np.uint8], place: int) -> tuple[int, int]:
    """Return the count at that place, which is 1 if there is none, and the place after it.

    A leading 0 is not taken, and neither are further digits once the count is too large for a soup.
    """
    if not _ZERO < text[place] <= _ZERO + 9:
        return 1, place
    count = 0
    while _ZERO <= text[place] <= _ZERO + 9 and count < SOUP_SIDE:
        count = 10 * count + int(text[place]) - _ZERO
        place += 1
    return count, place
