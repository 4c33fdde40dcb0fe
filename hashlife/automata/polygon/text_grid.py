"""Read and write the polygon game's grids as text, with one of the letters `.STHO` for each cell."""

import re
from collections.abc import Iterator
from typing import IO

import numpy as np

from hashlife.automata.tiles import Bytes
from hashlife.errors import FormatError
from hashlife.runtime.limits import memory_cap
from hashlife_rle.limits import require_memory
from hashlife_rle.text import text_blocks, visible

_LETTERS = b".STHO"
_STATES = bytes(range(len(_LETTERS)))
_LETTERS_TO_STATES = bytes.maketrans(_LETTERS + _LETTERS.lower(), _STATES + _STATES)
_LINE = re.compile(r"([^\r\n]*)(?:\r*\n|\r|\Z)")
_BYTES_PER_LETTER = 8
"""Reading holds a few copies of the text at once, each of up to two bytes for a letter."""
_BYTES_PER_CELL = 4
"""The cells are held as the text, as its states, and as an array of the whole box."""


def grid_to_text(states: Bytes) -> str:
    """Return the text for an array of states, with a line for each row."""
    letters = np.frombuffer(_LETTERS, np.uint8)[states]
    lines = np.pad(letters, ((0, 0), (0, 1)), constant_values=ord("\n"))
    return lines.tobytes().decode()


def read_grid(stream: IO[bytes]) -> Bytes:
    """Return the states in a file of text, as `parse_grid` does."""
    blocks_read = []
    letters = 0
    with text_blocks(stream) as blocks:
        for block in blocks:
            letters += len(block)
            require_memory(_BYTES_PER_LETTER * letters, memory_cap())
            blocks_read.append(block)
    return parse_grid("".join(blocks_read))


def parse_grid(text: str) -> Bytes:
    """Return the states in a text, indexed by row and column.

    Rows may be ragged or indented. Lines that begin with # or ! are comments. Blank lines count as empty rows, except
    before the first row and after the last.
    """
    if "\0" in text:
        raise FormatError("this is UTF-16 or binary data; save the grid as UTF-8 text")
    text = visible(text).rstrip("\x1a")  # Old editors on Windows end a file with that letter.
    # The text is gone through twice, since a list of many short rows would take far more memory than the array.
    width = 0
    height = 0
    for y, row in _rows(text):
        width = max(width, len(row))
        height = y + 1
    if not height:
        raise FormatError("there is no grid here")
    require_memory(_BYTES_PER_CELL * width * height, memory_cap())
    states = bytearray(width * height)
    for y, row in _rows(text):
        states[y * width : y * width + len(row)] = row.encode().translate(_LETTERS_TO_STATES)
    return np.frombuffer(states, np.uint8).reshape(height, width)


def _rows(text: str) -> Iterator[tuple[int, str]]:
    """Yield the letters of each row that has any, with its y, which is 0 for the first."""
    y = 0
    for number, line in enumerate(_LINE.finditer(text), 1):
        row = "".join(line[1].split()).replace("\u2026", "...")  # Word processors make an ellipsis of three dots.
        if row.startswith(("#", "!")):
            continue
        stray = re.search(r"[^.STHOstho]", row)
        if stray:
            raise FormatError(f"line {number}: {stray[0]!a} is none of . S T H O")
        if row:
            yield y, row
        if row or y > 0:
            y += 1
