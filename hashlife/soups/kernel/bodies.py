"""Read the plainest RLE bodies straight into soups. The general reader takes many times as long as a soup lives."""

import numpy as np
from numpy.typing import NDArray

from hashlife.jit import kernel
from hashlife.jit.intrinsics import Array
from hashlife.soups.kernel.soup_runner import SOUP_SIDE

_DEAD, _ALIVE, _NEW_ROW, _END, _ZERO, _NEW_LINE = b"bo$!0\n"


def read_bodies(lines: list[str]) -> tuple[NDArray[np.uint32], NDArray[np.bool_]]:
    """The columns of each, and whether it was such a body and fits. No line may have a line end."""
    text = np.frombuffer("\n".join([*lines, ""]).encode("ascii", "replace"), np.uint8).copy()
    words, is_read = np.zeros((len(lines), SOUP_SIDE), np.uint32), np.zeros(len(lines), np.uint8)
    _read(text, words, is_read)
    return words, is_read.view(bool)


@kernel
def _read(text: Array, words: Array, is_read: Array) -> None:
    place = 0
    for line in range(len(words)):
        x = y = count = 0
        while True:
            letter = int(text[place])
            if _ZERO + (count == 0) <= letter <= _ZERO + 9 and count < SOUP_SIDE:
                count, place = 10 * count + letter - _ZERO, place + 1
                continue
            length = max(count, 1)
            if letter == _NEW_ROW:
                x, y = 0, y + length
            elif letter == _DEAD:
                x += length
            elif letter == _ALIVE and x + length <= SOUP_SIDE and y < SOUP_SIDE:
                for column in range(x, x + length):
                    words[line, column] |= 1 << y
                x += length
            else:
                break
            count, place = 0, place + 1
        is_read[line] = text[place] == _END and not count and text[place + 1] == _NEW_LINE
        while text[place] != _NEW_LINE:
            place += 1
        place += 1
