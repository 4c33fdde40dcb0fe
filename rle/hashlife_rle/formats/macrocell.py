"""Read and write Golly's macrocell format: a quadtree with one node on each line, children first and the root last.

A node of level n is 2^n cells wide. Its line has its level and the numbers of its four quarters, where nodes count from
1 and 0 is empty. A file of two states begins at level 3, with *squares* of 8x8 cells, drawn in `.`, `*` and `$`.
A file of more states begins at level 1, whose quarters are states. The root's south-east quarter has its corner at
(0, 1).
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hashlife_rle.digits import Bytes, Places, is_digit, numbers_in, spell, to_int, to_text
from hashlife_rle.errors import FormatError, LimitError
from hashlife_rle.limits import MAX_LEVEL, require_memory
from hashlife_rle.record import COMMENT_LINE, Record
from hashlife_rle.text import TextReader, as_bytes, encode, visible
from hashlife_rle.tree import measure
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, PLANE_BYTES, Ids, Leaves, Quadtree, build, distinct_rows
from hashlife_rle.tree.reframe import reframe
from hashlife_rle.tree.states import planes_for, unpack

Squares = NDArray[np.uint64]
"""Each is 8x8 cells, with a byte for each row. The top row comes first, and bit 0 is the westmost cell."""

_SQUARE_LEVEL = 3
_SQUARE_SIDE = 1 << _SQUARE_LEVEL
_SQUARE_BYTES = 8
_NUMBERS_PER_NODE = 5

_READING_BYTES_PER_NODE = 110
"""This is the peak while a file's nodes are joined and checked. About half is still held while leaves are made."""

_COPIES_OF_LEAVES = 4
"""Making leaves from squares, and finding the distinct ones, holds so many copies at once."""

_WRITING_BYTES_PER_LEAF = 1 << 10
_WRITING_BYTES_PER_LEAF_OF_STATES = 24 << 10
"""A leaf is written as 16 squares. With more than two states, it is unpacked into 1,024 cells with an id each."""

_BATCH = 1 << 14
"""This many nodes are written at a time, which makes numpy's overhead small and takes little memory."""


class _Nodes(NamedTuple):
    """These are the nodes of a file, in its order. The one with number 0 is the empty node."""

    levels: Ids
    children: Ids
    """Each has four. Those of a square that is drawn are 0."""
    squares: Squares
    """This is 0 for a node that is not drawn."""
    lines: Ids
    """These are the numbers of the nodes' lines, for errors."""

    @staticmethod
    def empty(count: int) -> "_Nodes":
        children = np.zeros((count, 4), np.int32)
        return _Nodes(np.zeros(count, np.int32), children, np.zeros(count, np.uint64), np.zeros(count, np.int32))


def read(text: TextReader, memory: int) -> Record:
    """Return the pattern in a text that begins with `[M2]`."""
    record = Record(is_macrocell=True)
    nodes, last_block = _read_nodes(text, record, memory)
    _check_tree(nodes, record)
    # A whole file ends in a node of four quarters or, if it has no cells, at a line end.
    count = len(nodes.levels)
    ends_in_square = nodes.levels[-1] == _SQUARE_LEVEL and not nodes.children[-1].any()
    if ends_in_square or (count == 1 and not last_block.rstrip(" \t").endswith("\n")):
        raise FormatError("the file is cut short: it ends before its last node", text.line)
    if count > 1:
        highest_state, _ = record.highest_state
        planes = planes_for(highest_state + 1)
        require_memory(count * (_READING_BYTES_PER_NODE + _SQUARE_BYTES * planes), memory)
        squares_by_plane = [nodes.squares] + [np.zeros_like(nodes.squares) for _ in range(planes - 1)]
        for plane, squares in enumerate(squares_by_plane):
            _draw_small_nodes(nodes, squares, plane)
        record.tree = _make_tree(nodes.levels, nodes.children, squares_by_plane, memory)
    return record


def _read_nodes(text: TextReader, record: Record, memory: int) -> tuple[_Nodes, str]:
    """Give the record the comments, and return the nodes and the last block of the text."""
    block = text.peek()
    next(text.lines())  # This is the heading.
    parts = [_Nodes.empty(1)]
    count = 1
    for line, block in text.blocks():
        parts.append(_parse(as_bytes(_without_comments(block, line, record)), line))
        count += len(parts[-1].levels)
        require_memory(count * _READING_BYTES_PER_NODE, memory)
    return _Nodes(*map(np.concatenate, zip(*parts, strict=True))), block


def _without_comments(block: str, first_line: int, record: Record) -> str:
    """Give the record a block's comments, and return the block with empty lines for them."""

    def take(comment: re.Match[str]) -> str:
        if refusal := _take_comment(comment[1], record):
            raise FormatError(refusal, first_line + block.count("\n", 0, comment.start()))
        return ""

    return COMMENT_LINE.sub(take, block) if "#" in block else block


def _take_comment(comment: str, record: Record) -> str | None:
    """Give the record one comment, or return the reason for refusing it."""
    value = visible(comment[2:]).strip()
    if comment.startswith("#FRAME"):
        return "a timeline holds many patterns, not one"
    if comment.startswith("#R"):
        record.rule = value or None
    elif not comment.startswith("#G"):
        record.add_tagged_line(comment)
    elif re.fullmatch("-?[0-9][0-9,]*", value):
        record.generation = to_int(value.replace(",", ""))
    else:
        return "#G must give a generation"
    return None


def _parse(text: Bytes, first_line: int) -> _Nodes:
    """Return the nodes of some whole lines, which hold no comments."""
    line_ends = np.append(np.flatnonzero(text == ord("\n")), len(text))

    def count_per_line(places: Places) -> Places:
        return np.diff(places.searchsorted(line_ends), prepend=0)

    is_drawing = (text == ord(".")) | (text == ord("*")) | (text == ord("$"))
    is_space = (text == ord(" ")) | (text == ord("\t")) | (text == ord("\n"))
    numbers, number_places = numbers_in(text)
    drawing_places = np.flatnonzero(is_drawing)
    number_counts = count_per_line(number_places)
    drawing_lengths = count_per_line(drawing_places)
    stray_counts = count_per_line(np.flatnonzero(~(is_drawing | is_space | is_digit(text))))
    has_bad_numbers = (number_counts != 0) & ((number_counts != _NUMBERS_PER_NODE) | (drawing_lengths != 0))
    is_bad = has_bad_numbers | (stray_counts != 0)
    if is_bad.any():
        raise FormatError("a node must be five numbers, or a picture made of . * $", first_line + is_bad.argmax())
    # A number too large for an id is still refused later, as a node that is not defined.
    numbers = np.minimum(numbers, np.iinfo(np.int32).max).reshape(-1, _NUMBERS_PER_NODE)
    if numbers[:, 0].max(initial=0) > MAX_LEVEL:
        raise LimitError(f"the tree is deeper than the limit of {MAX_LEVEL} levels")

    used_lines = np.flatnonzero(number_counts + drawing_lengths)
    lengths = drawing_lengths[used_lines]
    is_drawn = lengths != 0
    nodes = _Nodes.empty(len(used_lines))
    nodes.lines[:] = first_line + used_lines
    nodes.levels[is_drawn] = _SQUARE_LEVEL
    nodes.squares[is_drawn] = _parse_squares(text[drawing_places], lengths[is_drawn], nodes.lines[is_drawn])
    nodes.levels[~is_drawn] = numbers[:, 0]
    nodes.children[~is_drawn] = numbers[:, 1:]
    return nodes


def _parse_squares(drawings: Bytes, lengths: Places, lines: Ids) -> Squares:
    """Return the squares whose drawings are laid end to end, given the length and the line of each."""
    firsts = lengths.cumsum() - lengths
    places = np.arange(len(drawings))
    is_row_end = drawings == ord("$")
    follows_row_end = np.append(False, is_row_end)[:-1]
    row_ends_before = follows_row_end.cumsum()
    rows = row_ends_before - row_ends_before[firsts].repeat(lengths)
    begins_row = follows_row_end.copy()
    begins_row[firsts] = True
    row_starts = np.flatnonzero(begins_row)
    columns = places - row_starts.repeat(np.diff(row_starts, append=len(drawings)))
    is_outside = ~is_row_end & (np.maximum(rows, columns) >= _SQUARE_SIDE)
    if is_outside.any():
        raise FormatError("a leaf node is larger than 8 by 8", lines.repeat(lengths)[is_outside.argmax()])
    cells = (drawings == ord("*")).astype(np.uint64)
    shifts = (_SQUARE_SIDE * rows + columns) & 63  # Only a `$`, which has no cell, can lie further out.
    return np.bitwise_or.reduceat(cells << shifts.astype(np.uint64), firsts)


def _check_tree(nodes: _Nodes, record: Record) -> None:
    """Refuse nodes that do not make one tree, and tell the record of the highest state."""
    levels, quarters, _, lines = nodes

    def refuse(is_bad: NDArray[np.bool_], cause: str) -> None:
        if is_bad.any():
            raise FormatError(cause, lines[np.argwhere(is_bad)[0, 0]])

    refuse((levels == 0) & (lines > 0), "a node has level 0")
    holds_states = levels == 1
    if holds_states.any():
        highest = np.where(holds_states, quarters.max(axis=1), 0)
        record.note_state(int(highest.max()), int(lines[highest.argmax()]))
        quarters = np.where(holds_states[:, None], 0, quarters)
    is_occupied = quarters != 0
    own_numbers = np.arange(len(levels), dtype=np.int32)[:, None]
    refuse(is_occupied & (quarters >= own_numbers), "this node refers to a node that is not defined before it")
    refuse(is_occupied & (levels.take(quarters) != levels[:, None] - 1), "this node has a quarter of the wrong size")
    is_unused = np.ones(len(levels), bool)
    is_unused[quarters] = False
    is_unused[[0, -1]] = False  # These are the empty node and the root.
    refuse(is_unused, "this node is not part of the last one, so the file is cut short")


def _draw_small_nodes(nodes: _Nodes, squares: Squares, plane: int) -> None:
    """Draw one plane of the nodes up to level 3 that are given by quarters, each in the top-left of its square."""
    for level in range(1, _SQUARE_LEVEL + 1):
        chosen = np.flatnonzero(nodes.levels == level)
        children = nodes.children[chosen]
        quarters = ((children >> plane) & 1).astype(np.uint64) if level == 1 else squares[children]
        east = 1 << (level - 1)
        south = _SQUARE_SIDE * east
        shifts = np.array([0, east, south, south + east], np.uint64)
        squares[chosen] |= np.bitwise_or.reduce(quarters << shifts, axis=1)


def _make_tree(levels: Ids, children: Ids, squares_by_plane: list[Squares], memory: int) -> Quadtree:
    """Return the tree of a file's nodes. Those of level 5 become its leaves."""
    half = 1 << (int(levels[-1]) - 1)
    while levels[-1] <= LEAF_LEVEL:  # A small root becomes the north-west quarter of larger ones.
        children = np.append(children, [[len(levels) - 1, 0, 0, 0]], axis=0)
        levels = np.append(levels, max(levels[-1], _SQUARE_LEVEL) + 1)
    by_level = levels.argsort(stable=True)
    level_starts = levels[by_level].searchsorted(np.arange(LEAF_LEVEL, levels[-1] + 1))
    _, leaf_nodes, *inner_levels, root = np.split(by_level, level_starts)
    leaf_bytes = len(leaf_nodes) * len(squares_by_plane) * PLANE_BYTES
    require_memory(len(levels) * _READING_BYTES_PER_NODE // 2 + _COPIES_OF_LEAVES * leaf_bytes, memory)

    # In the tree, ids count from 1 within each layer, after the empty node.
    new_ids = np.zeros(len(levels), np.int32)
    for level_nodes in (leaf_nodes, *inner_levels):
        new_ids[level_nodes] = np.arange(1, len(level_nodes) + 1)
    grandchildren = children.take(children.take(np.append(0, leaf_nodes), axis=0), axis=0)
    leaves = np.concatenate([_join_squares(squares.take(grandchildren)) for squares in squares_by_plane], axis=1)
    layers = [new_ids[children[np.append(0, level_nodes)]] for level_nodes in inner_levels]
    return build(-half, 1 - half, leaves, [*layers, new_ids[children[root]]])


def _join_squares(squares: Squares) -> Leaves:
    """Return one plane of leaves, given the four quarters of each leaf's four quarters."""
    # The axes are the leaf, south and east for the quarter, south and east for its square, and the row.
    row_bytes = squares.astype("<u8", copy=False).view(np.uint8).reshape(-1, 2, 2, 2, 2, _SQUARE_SIDE)
    west_to_east = [row_bytes[:, :, quarter, :, square] for quarter in (0, 1) for square in (0, 1)]
    rows = np.stack(west_to_east, axis=-1)
    return rows.reshape(-1, 1, PLANE_BYTES).view("<u4").astype(np.uint32, copy=False)


def _split_leaves(leaves: Leaves) -> Squares:
    """Return the squares of leaves of one plane, in the order that `_join_squares` takes, each in a row of its own."""
    # The axes are the leaf, south for the quarter and for its square, the row, and east for both.
    row_bytes = leaves.astype("<u4", copy=False).view(np.uint8).reshape(-1, 2, 2, _SQUARE_SIDE, 2, 2)
    by_square = row_bytes.transpose(0, 1, 4, 2, 5, 3)
    return np.ascontiguousarray(by_square).reshape(-1, _SQUARE_BYTES).view("<u8")


def write(record: Record, memory: int) -> Iterator[bytes]:
    """Yield the text of a record, with any rule file in its comments."""
    tree = _centred(record.tree, memory)
    per_leaf = _WRITING_BYTES_PER_LEAF_OF_STATES if record.has_states else _WRITING_BYTES_PER_LEAF
    require_memory(tree.nbytes + len(tree.leaves) * per_leaf, memory)
    generation = f"#G {to_text(record.generation)}\n" if record.generation else ""
    yield encode(f"[M2] (hashlife)\n#R {record.rule or 'B3/S23'}\n{generation}{record.tagged_lines(with_rule=True)}")
    if record.has_states:
        yield from _spell_layers([*_layers_within_leaves(tree.leaves), *tree.layers()], first_level=1, written=0)
        return
    squares, square_ids = distinct_rows(_split_leaves(tree.leaves))
    for start in range(1, len(squares), _BATCH):
        yield _spell_squares(squares[start : start + _BATCH])
    quarters_of_leaves, quarter_ids = distinct_rows(square_ids.reshape(-1, 4))
    layers = [quarters_of_leaves, quarter_ids.reshape(-1, 4), *tree.layers()]
    yield from _spell_layers(layers, first_level=_SQUARE_LEVEL + 1, written=len(squares) - 1)


def _centred(tree: Quadtree, memory: int) -> Quadtree:
    """Return the same cells in the smallest tree whose middle lies where the format has it."""
    box = measure.bounds(tree) or Box(0, 1, 1, 1)
    reach = max(-box.x, box.right + 1, 1 - box.y, box.bottom)
    level = max((reach - 1).bit_length() + 1, LEAF_LEVEL + 1)
    half = 1 << (level - 1)
    return reframe(tree, -half, 1 - half, level - LEAF_LEVEL, memory)


def _layers_within_leaves(leaves: Leaves) -> list[Ids]:
    """Return the layers from level 1, whose quarters are states, up to the leaves' own level."""
    ids = unpack(leaves).astype(np.int32)
    layers = []
    side = LEAF_SIDE
    while side > 1:
        side //= 2
        nodes = ids.reshape(-1, side, 2, side, 2).transpose(0, 1, 3, 2, 4).reshape(-1, 4)
        if side > 1:  # The leaves themselves are distinct already, and must keep their ids.
            nodes, ids = distinct_rows(nodes)
        layers.append(nodes)
    return layers


def _spell_layers(layers: list[Ids], first_level: int, written: int) -> Iterator[bytes]:
    """Yield the lines of the nodes of some layers, when so many nodes have been written before them."""
    before_children = 0
    for level, layer in enumerate(layers, first_level):
        for start in range(1, len(layer), _BATCH):
            ids = layer[start : start + _BATCH].astype(np.int64)
            numbers_in_file = np.where(ids, ids + before_children, 0)
            numbers = np.insert(numbers_in_file, 0, level, axis=1).reshape(-1)
            gaps = np.tile(np.frombuffer(b"    \n", np.uint8), len(ids))
            yield spell(numbers, gaps, np.ones(len(numbers), bool))
        before_children = written
        written += len(layer) - 1


def _spell_squares(squares: Squares) -> bytes:
    """Return the lines that draw squares. Dead cells at a row's end, and empty rows at the bottom, are left out.

    Every row is first drawn in full, with a `$` and a line end after it. Then the letters that are needed are picked.
    """
    row_end = _SQUARE_SIDE
    line_end = _SQUARE_SIDE + 1
    rows = squares.view(np.uint8)[:, :, None]
    letters = np.empty((len(rows), _SQUARE_SIDE, _SQUARE_SIDE + 2), np.uint8)
    letters[:, :, :row_end] = np.where(np.unpackbits(rows, axis=2, bitorder="little"), ord("*"), ord("."))
    letters[:, :, row_end] = ord("$")
    letters[:, :, line_end] = ord("\n")
    is_needed = np.zeros(letters.shape, bool)
    is_needed[:, :, :row_end] = (rows >> np.arange(_SQUARE_SIDE, dtype=np.uint8)) != 0
    is_needed[:, :, row_end] = (squares >> np.arange(0, 64, _SQUARE_SIDE, dtype=np.uint64)) != 0
    is_needed[:, -1, line_end] = True
    return letters[is_needed].tobytes()
