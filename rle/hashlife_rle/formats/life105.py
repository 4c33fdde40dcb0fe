"""Read and write Life 1.05: `#D` descriptions, a rule, and blocks of `.` and `*` that `#P` lines place."""

import re
from collections.abc import Iterator

import numpy as np

from hashlife_rle.digits import to_int, to_text
from hashlife_rle.errors import FormatError
from hashlife_rle.formats.text_rows import Canvas
from hashlife_rle.limits import require_text_size
from hashlife_rle.record import Note, Record
from hashlife_rle.text import TextReader, encode, visible
from hashlife_rle.tree import measure, scan
from hashlife_rle.tree.quadtree import LEAF_SIDE, Leaves, Quadtree, big_number_bytes
from hashlife_rle.tree.reframe import reframe

_BLOCK_START = re.compile(r"#P(?:\s+([-+]?[0-9]+)[\s,]+([-+]?[0-9]+))?")
_TO_LETTERS = str.maketrans("01", ".*")

_LETTERS_PER_BYTE = 3
"""Each byte of a number adds fewer than this many digits to it."""


def read(text: TextReader, memory: int) -> Record:
    """Return the pattern in a text of Life 1.05."""
    record = Record()
    canvas = Canvas(memory)
    x, y = 0, 0
    for number, line in text.lines():
        content = visible(line).strip()
        if block := _BLOCK_START.fullmatch(content):
            x, y = to_int(block[1] or "0"), to_int(block[2] or "0")
        elif content.startswith("#P"):
            raise FormatError("#P must give two numbers", number)
        elif content.startswith("#"):
            take_comment(line.strip(), record)
        elif content:
            canvas.add_row(content, x, y, number)
            y += 1
    record.tree = canvas.finish()
    return record


def take_comment(line: str, record: Record) -> None:
    """Give the record a `#` line. A bare `#N` only says that the rule is Life."""
    if line.startswith(("#R", "#r ")):
        record.rule = visible(line[2:]).strip() or None
    elif line.startswith("#D Name: ") and record.name is None:
        record.add_note("name", line.removeprefix("#D Name: "))
    elif line.startswith("#D Author: ") and record.author is None:
        record.add_note("author", line.removeprefix("#D Author: "))
    elif line.startswith("#D"):
        record.add_note("comment", line[2:].removeprefix(" "))
    elif line != "#N" and not line.lower().startswith("#life"):
        record.add_tagged_line(line)


def write(record: Record, memory: int) -> Iterator[bytes]:
    """Yield the text of a record, with a block for each leaf."""
    tree = _from_own_corner(record.tree, memory)
    require_text_size(_estimated_size(tree), "Life 1.05")
    notes = [_note_line(kind, text) for kind, text in record.notes()]
    yield encode("\n".join(["#Life 1.05", *notes, _rule_line(record.rule), ""]))
    for xs, ys, ids in scan.placed_leaves(tree, memory):
        for x, y, leaf in zip(xs.tolist(), ys.tolist(), ids.tolist(), strict=True):
            yield _block(tree.x + x, tree.y + y, tree.leaves[leaf, 0]).encode()


def _from_own_corner(tree: Quadtree, memory: int) -> Quadtree:
    """Return a small pattern in a tree that begins at its own corner, so that it is not cut into needless blocks."""
    box = measure.bounds(tree)
    if box and box.longer_side <= 2 * LEAF_SIDE:
        return reframe(tree, box.x, box.y, 1, memory)
    return tree


def _estimated_size(tree: Quadtree) -> int:
    """Return an upper estimate of the length of all the blocks."""
    _, row_lengths = np.frexp(tree.leaves[:, 0])  # A number's binary exponent is its length in bits.
    rows = row_lengths.sum(axis=1, dtype=np.int64) + 2 * LEAF_SIDE  # An empty row takes a dot and a line end.
    position = _LETTERS_PER_BYTE * big_number_bytes(abs(tree.x) + abs(tree.y) + tree.side)
    return measure.total(tree, np.where(tree.leaves.any(axis=(1, 2)), rows + position, 0))


def _note_line(kind: Note, text: str) -> str:
    if kind != "comment":
        return f"#D {kind.title()}: {text}"
    if text.startswith(("Name: ", "Author: ")):  # Without its space, it cannot be read as a name or an author.
        return f"#D{text}".rstrip()
    return f"#D {text}".rstrip()


def _rule_line(rule: str | None) -> str:
    """Return the line for a rule. The format spells an outer-totalistic one with the survival first, as in 23/36."""
    if rule is None or rule == "B3/S23":
        return "#N"
    counts = re.fullmatch(r"B([0-8]*)/S([0-8]*)", rule)
    return f"#R {counts[2]}/{counts[1]}" if counts else f"#R {rule}"


def _block(x: int, y: int, leaf: Leaves) -> str:
    """Return the block for a leaf at (x, y), without its empty rows above and below."""
    used = np.flatnonzero(leaf).tolist()
    words = leaf[used[0] : used[-1] + 1].tolist()
    rows = (f"{word:b}"[::-1] for word in words)  # The lowest bit is the first cell.
    return f"#P {to_text(x)} {to_text(y + used[0])}\n" + "\n".join(rows).translate(_TO_LETTERS) + "\n"
