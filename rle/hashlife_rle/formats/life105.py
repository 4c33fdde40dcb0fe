"""Life 1.05: `#D` descriptions, a rule, and blocks of `.` and `*` that `#P` lines place."""

import re
from collections.abc import Iterator

import numpy as np

from hashlife_rle.digits import to_int, to_text
from hashlife_rle.errors import FormatError
from hashlife_rle.formats.text_rows import Canvas
from hashlife_rle.limits import require_text_size
from hashlife_rle.record import Note, Record
from hashlife_rle.text import Text, encode, visible
from hashlife_rle.tree import measure, scan
from hashlife_rle.tree.quadtree import LEAF_SIDE, Leaves, Quadtree, number_bytes
from hashlife_rle.tree.reframe import reframe

_BLOCK_START = re.compile(r"#P(?:\s+([-+]?[0-9]+)[\s,]+([-+]?[0-9]+))?")
_TO_LETTERS = str.maketrans("01", ".*")


def read(text: Text, memory: int) -> Record:
    record, canvas = Record(), Canvas(memory)
    x = y = 0
    for number, line in text.lines():
        plain = visible(line).strip()
        if block := _BLOCK_START.fullmatch(plain):
            x, y = to_int(block[1] or "0"), to_int(block[2] or "0")
        elif plain.startswith("#P"):
            raise FormatError("#P must give two numbers", number)
        elif plain.startswith("#"):
            take_comment(line.strip(), record)
        elif plain:
            canvas.add_row(plain, x, y, number)
            y += 1
    record.tree = canvas.finish()
    return record


def take_comment(line: str, record: Record) -> None:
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
    tree = _from_own_corner(record.tree, memory)
    lengths = np.frexp(tree.leaves[:, 0])[1].sum(axis=1, dtype=np.int64) + 2 * LEAF_SIDE
    position_bytes = 3 * number_bytes(np.array([abs(tree.x) + abs(tree.y) + tree.side], object))
    require_text_size(
        measure.total(tree, np.where(tree.leaves.any(axis=(1, 2)), lengths + position_bytes, 0)), "Life 1.05"
    )
    lines = ["#Life 1.05", *(_note_line(*note) for note in record.notes()), _rule_line(record.rule)]
    yield encode("\n".join([*lines, ""]))
    for xs, ys, ids in scan.placed_leaves(tree, memory):
        for x, y, leaf in zip(xs.tolist(), ys.tolist(), ids.tolist(), strict=True):
            yield _block(tree.x + x, tree.y + y, tree.leaves[leaf, 0]).encode()


def _from_own_corner(tree: Quadtree, memory: int) -> Quadtree:
    """So that a small pattern makes one block."""
    box = measure.bounds(tree)
    return reframe(tree, box.x, box.y, 1, memory) if box and box.longer_side <= 2 * LEAF_SIDE else tree


def _note_line(kind: Note, text: str) -> str:
    if kind != "comment":
        return f"#D {kind.title()}: {text}"
    # Without its space, a comment cannot be read as a name or an author.
    return f"#D{'' if text.startswith(('Name: ', 'Author: ')) else ' '}{text}".rstrip()


def _rule_line(rule: str | None) -> str:
    if rule in (None, "B3/S23"):
        return "#N"
    counts = re.fullmatch(r"B([0-8]*)/S([0-8]*)", str(rule))
    return f"#R {counts[2]}/{counts[1]}" if counts else f"#R {rule}"


def _block(x: int, y: int, leaf: Leaves) -> str:
    used = np.flatnonzero(leaf).tolist()
    rows = (f"{word:b}"[::-1] for word in leaf[used[0] : used[-1] + 1].tolist())
    return f"#P {to_text(x)} {to_text(y + used[0])}\n" + "\n".join(rows).translate(_TO_LETTERS) + "\n"
