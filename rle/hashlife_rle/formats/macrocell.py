"""Golly's macrocell format: a quadtree with one node on each line, children first and the root last.

A node is its level and the numbers of its four quarters, counting nodes from 1, with 0 for empty.
Two-state files begin at level 3, with 8x8 squares; multi-state files at level 1, with cell states.
The root's south-east quarter has its corner at (0, 1).
"""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hashlife_rle.digits import Bytes, Places, is_digit, numbers_in, spell, to_int, to_text
from hashlife_rle.errors import FormatError, LimitError
from hashlife_rle.limits import MAX_LEVEL, require_memory
from hashlife_rle.record import Record
from hashlife_rle.text import Text, as_bytes, encode, visible
from hashlife_rle.tree import measure
from hashlife_rle.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, Ids, Leaves, Quadtree, build, distinct_rows
from hashlife_rle.tree.reframe import reframe
from hashlife_rle.tree.states import planes_for, unpack

Squares = NDArray[np.uint64]
"""8x8 cells each: a byte for each row, top first, with bit 0 the westmost."""

_SQUARE_LEVEL = 3
_COMMENT = re.compile(r"^[^\S\n]*(#.*)", re.MULTILINE)
_BYTES_PER_NODE = 110
_BATCH = 1 << 14


def read(text: Text, memory: int) -> Record:
    record = Record(is_macrocell=True)
    block = text.peek()
    next(text.lines())
    parts, count = [(np.zeros((1, 6), np.int32), np.zeros(1, np.uint64))], 1
    for line, block in text.blocks():
        parts.append(_parse(as_bytes(_take_comments(block, line, record)), line))
        count += len(parts[-1][0])
        require_memory(count * _BYTES_PER_NODE, memory)
    table, squares = map(np.concatenate, zip(*parts, strict=True))
    del parts
    levels, children, lines = table[:, 0].copy(), table[:, 1:5].copy(), table[:, 5].copy()
    del table
    _check_tree(levels, children, lines, record)
    # A whole file ends in a node of four quarters or, if it has no cells, at a line end.
    is_square = levels[-1] == _SQUARE_LEVEL and not children[-1].any()
    if is_square or (count == 1 and not block.rstrip(" \t").endswith("\n")):
        raise FormatError("the file is cut short: it ends before its last node", text.line)
    if count > 1:
        planes = planes_for(record.highest_state[0] + 1)
        require_memory(count * (_BYTES_PER_NODE + 8 * planes), memory)
        by_plane = [squares, *(np.zeros_like(squares) for _ in range(planes - 1))]
        for plane, plane_squares in enumerate(by_plane):
            _draw_small_nodes(levels, children, plane_squares, plane)
        record.tree = _make_tree(levels, children, by_plane, memory)
    return record


def _take_comments(block: str, first_line: int, record: Record) -> str:
    def take(match: re.Match[str]) -> str:
        tag, value = match[1][:2], visible(match[1][2:]).strip()
        if match[1].startswith("#FRAME") or (tag == "#G" and not re.fullmatch("-?[0-9][0-9,]*", value)):
            cause = "#G must give a generation" if tag == "#G" else "a timeline holds many patterns, not one"
            raise FormatError(cause, first_line + block.count("\n", 0, match.start()))
        if tag == "#R":
            record.rule = value or None
        elif tag == "#G":
            record.generation = to_int(value.replace(",", ""))
        else:
            record.add_tagged_line(match[1])
        return ""

    return _COMMENT.sub(take, block) if "#" in block else block


def _parse(text: Bytes, first_line: int) -> tuple[Ids, Squares]:
    """Return level, quarters and line number for each node, and its square if it is one."""
    line_ends = np.append(np.flatnonzero(text == ord("\n")), len(text))

    def per_line(places: Places) -> Places:
        return np.diff(places.searchsorted(line_ends), prepend=0)

    drawn = (text == ord(".")) | (text == ord("*")) | (text == ord("$"))
    spaces = (text == ord(" ")) | (text == ord("\t")) | (text == ord("\n"))
    numbers, number_places = numbers_in(text)
    marks = np.flatnonzero(drawn)
    number_counts, mark_counts = per_line(number_places), per_line(marks)
    bad = (number_counts != 0) & ((number_counts != 5) | (mark_counts != 0))
    bad |= per_line(np.flatnonzero(~(drawn | spaces | is_digit(text)))) != 0
    if bad.any():
        raise FormatError("a node must be five numbers, or a picture made of . * $", first_line + bad.argmax())
    used = np.flatnonzero(number_counts + mark_counts)
    is_square = mark_counts[used] != 0
    numbers = np.minimum(numbers, (1 << 31) - 1).reshape(-1, 5)
    if numbers[:, 0].max(initial=0) > MAX_LEVEL:
        raise LimitError(f"the tree is deeper than the limit of {MAX_LEVEL} levels")
    table, squares = np.zeros((len(used), 6), np.int32), np.zeros(len(used), np.uint64)
    table[:, 0], table[:, 5] = _SQUARE_LEVEL, used + first_line
    table[~is_square, :5] = numbers
    squares[is_square] = _parse_squares(text[marks], mark_counts[used[is_square]], table[is_square, 5])
    return table, squares


def _parse_squares(marks: Bytes, lengths: Places, lines: Ids) -> Squares:
    firsts, places = lengths.cumsum() - lengths, np.arange(len(marks))
    is_break = marks == ord("$")
    breaks_before = is_break.cumsum() - is_break
    rows = breaks_before - breaks_before[firsts].repeat(lengths)
    begins_row = np.append(False, is_break)[:-1]
    begins_row[firsts] = True
    columns = places - np.maximum.accumulate(places * begins_row)
    outside = ~is_break & ((rows | columns) > 7)
    if outside.any():
        raise FormatError("a leaf node is larger than 8 by 8", lines.repeat(lengths)[outside.argmax()])
    bits = (marks == ord("*")).astype(np.uint64) << ((8 * rows + columns) & 63).astype(np.uint64)
    return np.bitwise_or.reduceat(bits, firsts)


def _check_tree(levels: Ids, children: Ids, lines: Ids, record: Record) -> None:
    def refuse(bad: NDArray[np.bool_], cause: str) -> None:
        if bad.any():
            raise FormatError(cause, lines[np.argwhere(bad)[0, 0]])

    refuse((levels == 0) & (lines > 0), "a node has level 0")
    quarters = children
    if (holds_states := levels == 1).any():
        highest = children.max(axis=1) * holds_states
        record.note_state(int(highest.max()), int(lines[highest.argmax()]))
        quarters = quarters * ~holds_states[:, None]
    later = (quarters >= np.arange(len(levels), dtype=np.int32)[:, None]) & (quarters != 0)
    refuse(later, "this node refers to a node that is not defined before it")
    misfit = (levels.take(quarters) != levels[:, None] - 1) & (quarters != 0)
    refuse(misfit, "this node has a quarter of the wrong size")
    unused = np.ones(len(levels), bool)
    unused[quarters] = unused[[0, -1]] = False
    refuse(unused, "this node is not part of the last one, so the file is cut short")


def _draw_small_nodes(levels: Ids, children: Ids, squares: Squares, plane: int) -> None:
    """Give squares to the nodes of a multi-state file, up to level 3."""
    for level in range(1, _SQUARE_LEVEL + 1):
        nodes, half = np.flatnonzero(levels == level), 1 << (level - 1)
        quarters = ((children[nodes] >> plane) & 1).astype(np.uint64) if level == 1 else squares[children[nodes]]
        shifts = np.array([0, half, 8 * half, 9 * half], np.uint64)
        squares[nodes] |= np.bitwise_or.reduce(quarters << shifts, axis=1)


def _make_tree(levels: Ids, children: Ids, by_plane: list[Squares], memory: int) -> Quadtree:
    half = 1 << (int(levels[-1]) - 1)
    while levels[-1] <= LEAF_LEVEL:  # A small root becomes the north-west quarter of larger ones.
        children = np.append(children, [[len(levels) - 1, 0, 0, 0]], axis=0)
        levels = np.append(levels, max(levels[-1], _SQUARE_LEVEL) + 1)
    order = levels.argsort(stable=True)
    bounds = levels[order].searchsorted(np.arange(LEAF_LEVEL, levels[-1] + 2))
    groups = np.split(order, bounds)[1:-1]
    require_memory(len(levels) * _BYTES_PER_NODE // 2 + len(groups[0]) * 4 * 4 * LEAF_SIDE * len(by_plane), memory)
    ids = np.zeros(len(levels), np.int32)
    for group in groups[:-1]:
        ids[group] = np.arange(1, len(group) + 1)
    eighths = children.take(children.take(np.append(0, groups[0]), axis=0), axis=0)
    leaves = np.concatenate([_join_squares(squares.take(eighths)) for squares in by_plane], axis=1)
    layers = [ids[children[np.append(0, group)]] for group in groups[1:-1]]
    return build(-half, 1 - half, leaves, [*layers, ids[children[groups[-1]]]])


def _join_squares(squares: Squares) -> Leaves:
    """From the 4 x 4 squares of each leaf, in quadtree order."""
    pieces = squares.astype("<u8", copy=False).view(np.uint8).reshape(-1, 2, 2, 2, 2, 8)
    rows = np.stack([pieces[:, :, column >> 1, :, column & 1] for column in range(4)], axis=-1)
    return rows.reshape(-1, 1, 4 * LEAF_SIDE).view("<u4").astype(np.uint32, copy=False)


def _split_leaves(leaves: Leaves) -> Squares:
    rows = leaves.astype("<u4", copy=False).view(np.uint8).reshape(-1, 2, 2, 8, 2, 2).transpose(0, 1, 4, 2, 5, 3)
    return np.ascontiguousarray(rows).reshape(-1, 8).view("<u8")


def write(record: Record, memory: int) -> Iterator[bytes]:
    tree = _centred(record.tree, memory)
    require_memory(tree.nbytes + len(tree.leaves) * (24 << 10 if record.has_states else 1 << 10), memory)
    generation = f"#G {to_text(record.generation)}\n" if record.generation else ""
    yield encode(f"[M2] (hashlife)\n#R {record.rule or 'B3/S23'}\n{generation}{record.tagged_lines(True)}")
    if record.has_states:
        first_level, written, layers = 1, 0, _layers_within_leaves(tree.leaves)
    else:
        squares, ids = distinct_rows(_split_leaves(tree.leaves))
        for start in range(1, len(squares), _BATCH):
            yield _spell_squares(squares[start : start + _BATCH])
        halves, ids = distinct_rows(ids.reshape(-1, 4))
        first_level, written, layers = _SQUARE_LEVEL + 1, len(squares) - 1, [halves, ids.reshape(-1, 4)]
    below = 0
    for level, layer in enumerate([*layers, *tree.layers()], first_level):
        for start in range(1, len(layer), _BATCH):
            quarters = layer[start : start + _BATCH].astype(np.int64)
            numbers = np.insert(np.where(quarters, quarters + below, 0), 0, level, axis=1).reshape(-1)
            gaps = np.tile(np.frombuffer(b"    \n", np.uint8), len(quarters))
            yield spell(numbers, gaps, np.ones(len(numbers), bool))
        written, below = written + len(layer) - 1, written


def _layers_within_leaves(leaves: Leaves) -> list[Ids]:
    """From level 1, whose quarters are states, up to the leaves' own level."""
    ids, layers = unpack(leaves).astype(np.int32), []
    for level in reversed(range(LEAF_LEVEL)):
        side = 1 << level
        nodes = ids.reshape(-1, side, 2, side, 2).transpose(0, 1, 3, 2, 4).reshape(-1, 4)
        if level:
            nodes, ids = distinct_rows(nodes)
        layers.append(nodes)
    return layers


def _centred(tree: Quadtree, memory: int) -> Quadtree:
    x, y, width, height = measure.bounds(tree) or (0, 1, 1, 1)
    level = max((max(-x, x + width, 1 - y, y + height - 1) - 1).bit_length() + 1, LEAF_LEVEL + 1)
    half = 1 << (level - 1)
    return reframe(tree, -half, 1 - half, level - LEAF_LEVEL, memory)


def _spell_squares(squares: Squares) -> bytes:
    rows = squares.view(np.uint8)
    letters = np.full((len(rows), 8, 10), ord("$"), np.uint8)
    letters[:, :, :8] = np.where(np.unpackbits(rows[:, :, None], axis=2, bitorder="little"), ord("*"), ord("."))
    letters[:, :, 9] = ord("\n")
    needed = np.zeros(letters.shape, bool)
    needed[:, :, :8] = rows[:, :, None] >> np.arange(8, dtype=np.uint8) != 0
    needed[:, :, 8] = squares >> np.arange(0, 64, 8, dtype=np.uint64) != 0
    needed[:, 7, 9] = True
    return letters[needed].tobytes()
