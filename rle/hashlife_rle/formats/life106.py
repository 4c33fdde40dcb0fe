"""Life 1.06: the x and y of one live cell on each line."""

import re
from collections.abc import Iterator

import numpy as np

from hashlife_rle.digits import numbers_in, spell
from hashlife_rle.errors import FormatError
from hashlife_rle.formats.life105 import take_comment
from hashlife_rle.limits import require_text_size
from hashlife_rle.record import Record
from hashlife_rle.text import Text, as_bytes, visible
from hashlife_rle.tree import measure, scan
from hashlife_rle.tree.box import NO_BOX
from hashlife_rle.tree.builder import TreeBuilder
from hashlife_rle.tree.quadtree import moved

CELL = r"[-+]?+[0-9]++(?:[ \t]*+,[ \t]*+|[ \t]++)[-+]?+[0-9]++"
_BEFORE_A_BAD_LINE = re.compile(rf"\n(?![ \t]*+(?:{CELL}[ \t]*+)?(?:\n|\Z))")
_COMMENT = re.compile(r"^[^\S\n]*(#.*)", re.MULTILINE)


def read(text: Text, memory: int) -> Record:
    record, builder = Record(), TreeBuilder(memory)
    for line, block in text.blocks():
        if "#" in block:
            for comment in _COMMENT.findall(block):
                take_comment(comment.strip(), record)
            block = _COMMENT.sub("", block)
        if bad := _BEFORE_A_BAD_LINE.search("\n" + visible(block)):
            raise FormatError("a cell must be two whole numbers, x and y", line + block.count("\n", 0, bad.start()))
        letters = as_bytes(" " + block)
        numbers, starts = numbers_in(letters)
        numbers[letters[starts - 1] == ord("-")] *= -1
        builder.add_cells(numbers[::2], numbers[1::2])
    record.tree = builder.finish()
    return record


def write(record: Record, memory: int) -> Iterator[bytes]:
    tree = record.tree
    x, y, width, height = measure.bounds(tree) or NO_BOX
    bits = max(-x, x + width).bit_length() + max(-y, y + height).bit_length()
    require_text_size(measure.population(tree) * (bits * 31 // 100 + 6), "Life 1.06")
    yield b"#Life 1.06\n"
    for xs, ys in scan.cells(tree, memory):
        numbers = np.stack([moved(xs, tree.x), moved(ys, tree.y)], axis=1).reshape(-1)
        yield spell(numbers, np.tile(np.frombuffer(b" \n", np.uint8), len(xs)), np.ones(len(numbers), bool))
