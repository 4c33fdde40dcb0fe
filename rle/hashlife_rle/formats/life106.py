"""Read and write Life 1.06, which has the x and y of one live cell on each line."""

import re
from collections.abc import Iterator

import numpy as np

from hashlife_rle.digits import numbers_in, spell
from hashlife_rle.errors import FormatError
from hashlife_rle.formats.life105 import take_comment
from hashlife_rle.limits import require_text_size
from hashlife_rle.record import COMMENT_LINE, Record
from hashlife_rle.text import TextReader, as_bytes, visible
from hashlife_rle.tree import measure, scan
from hashlife_rle.tree.box import NO_BOX
from hashlife_rle.tree.builder import TreeBuilder
from hashlife_rle.tree.quadtree import moved

CELL = r"[-+]?+[0-9]++(?:[ \t]*+,[ \t]*+|[ \t]++)[-+]?+[0-9]++"
_BEFORE_A_BAD_LINE = re.compile(rf"\n(?!-?+[0-9]++ -?+[0-9]++\n)(?![ \t]*+(?:{CELL}[ \t]*+)?(?:\n|\Z))")
"""The first test only spares the second for the lines that programs write, which is nearly all."""

_DIGITS_PER_100_BITS = 31
_OTHER_LETTERS_PER_CELL = 6
"""These are two signs, the space, the line end, and one more digit for each of the two numbers."""


def read(text: TextReader, memory: int) -> Record:
    """Return the pattern in a text of Life 1.06. It may have the comments of Life 1.05."""
    record = Record()
    builder = TreeBuilder(memory)
    for line, block in text.blocks():
        if "#" in block:
            for comment in COMMENT_LINE.findall(block):
                take_comment(comment.strip(), record)
            block = COMMENT_LINE.sub("", block)
        if bad := _BEFORE_A_BAD_LINE.search("\n" + visible(block)):
            raise FormatError("a cell must be two whole numbers, x and y", line + block.count("\n", 0, bad.start()))
        letters = as_bytes(" " + block)  # With the space, every number has a letter before it.
        numbers, starts = numbers_in(letters)
        is_negative = letters[starts - 1] == ord("-")
        numbers[is_negative] *= -1
        builder.add_cells(numbers[::2], numbers[1::2])
    record.tree = builder.finish()
    return record


def write(record: Record, memory: int) -> Iterator[bytes]:
    """Yield the text of a record's cells, row by row."""
    tree = record.tree
    x, y, width, height = measure.bounds(tree) or NO_BOX
    bits = max(-x, x + width).bit_length() + max(-y, y + height).bit_length()
    longest_line = bits * _DIGITS_PER_100_BITS // 100 + _OTHER_LETTERS_PER_CELL
    require_text_size(measure.population(tree) * longest_line, "Life 1.06")
    yield b"#Life 1.06\n"
    for xs, ys in scan.cells(tree, memory):
        numbers = np.stack([moved(xs, tree.x), moved(ys, tree.y)], axis=1).reshape(-1)
        gaps = np.tile(np.frombuffer(b" \n", np.uint8), len(xs))
        yield spell(numbers, gaps, np.ones(len(numbers), bool))
