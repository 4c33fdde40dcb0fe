"""Find a part in a tree, at a cost that follows the tree's distinct nodes.

A match is marked by one cell: where the top-left corner of the part's bounds lies.
"""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from hashlife.geometry.boolean import combine
from hashlife.geometry.quads import Quads
from hashlife.jit import helper, kernel
from hashlife.jit.intrinsics import Array
from hashlife.runtime.lazy import lazy
from hashlife_rle.tree import measure, raster, scan
from hashlife_rle.tree.box import ONE_CELL, Box
from hashlife_rle.tree.builder import TreeBuilder
from hashlife_rle.tree.quadtree import EMPTY, LEAF_SIDE, Ids, Integers, Leaves, Quadtree, build, from_layers, occupied
from hashlife_rle.tree.reframe import crop, height_for, reframe
from hashlife_rle.tree.states import States, with_planes

_WINDOW = LEAF_SIDE + 1
"""From anywhere in a quad's first leaf, a square of this side stays within the quad."""
_MOST_PROBES = 4
_WORD = 0xFFFFFFFF


class Matcher:
    def __init__(self, tree: Quadtree, margin: int, memory: int) -> None:
        """Within `margin` of a part's cells, all others must be empty."""
        self._tree, self._margin, self._memory = tree, margin, memory

    @lazy
    def _quads(self) -> Quads:
        return Quads.of(self._tree, 0, self._memory)

    def count(self, part: Quadtree) -> int:
        box = self._box_of(part)
        if box.longer_side > _WINDOW:
            return measure.population(self.marks(part))
        numbers, rows = self._in_window(*self._window(part, _widened(part, self._margin, self._memory), box))
        counts = np.zeros(len(self._quads.rows), np.int64)
        counts[numbers] = np.bitwise_count(rows).sum(axis=1)
        return measure.total(self._quads.places, counts) if len(numbers) else 0

    def marks(self, part: Quadtree) -> Quadtree:
        box, matters = self._box_of(part), _widened(part, self._margin, self._memory)
        found = []
        for window in [box] if box.longer_side <= _WINDOW else _fullest_leaves(part, self._memory):
            marks = self._quads.with_leaves(*self._in_window(*self._window(part, matters, window)))
            found.append(marks.shift(box.x - window.x, box.y - window.y))
        marks = reduce(lambda first, second: combine(first, second, np.bitwise_and, self._memory), found)
        if box.longer_side > _WINDOW and marks.root:
            marks = self._confirmed(marks, part.shift(-box.x, -box.y), matters.shift(-box.x, -box.y), box)
        return marks.shift(self._margin, self._margin)

    def _box_of(self, part: Quadtree) -> Box:
        return (measure.bounds(part) or ONE_CELL).pad(self._margin)

    def _window(self, part: Quadtree, matters: Quadtree, box: Box) -> tuple[States, States]:
        return raster.to_array(part, box, self._memory), raster.to_array(matters, box, self._memory)

    def _in_window(self, states: States, matters: States) -> tuple[Integers, NDArray[np.uint32]]:
        """The quads in whose first leaf the window's corner can lie, and for each the rows of those places."""
        planes, (ys, xs) = np.arange(self._tree.planes)[:, None], np.nonzero(matters)
        wanted = (states[ys, xs] >> planes) & 1
        terms = np.stack(np.broadcast_arrays(2 * LEAF_SIDE * planes + ys, xs, wanted - 1), axis=2).reshape(-1, 3)
        terms = terms[(-terms[:, 2]).argsort(stable=True)]  # Cells that must be there rule out the most.
        quads = self._quads.rows
        numbers, rows = np.empty(len(quads), np.int32), np.empty((len(quads), LEAF_SIDE), np.uint32)
        wide = np.empty(2 * LEAF_SIDE * self._tree.planes, np.int64)
        fits = not int(states.max()) >> self._tree.planes
        count = _match(quads, self._tree.leaves, terms.astype(np.int64), wide, numbers, rows) if fits else 0
        return numbers[:count], rows[:count]

    def _confirmed(self, likely: Quadtree, part: Quadtree, matters: Quadtree, box: Box) -> Quadtree:
        """For a part larger than a leaf: each likely place is tried once in each distinct quad of the part's size."""
        height, planes, memory = height_for(box.longer_side), self._tree.planes, self._memory

        def on_top(cells: Leaves, marks: Leaves) -> Leaves:
            return np.concatenate([cells, marks[:, :1]], axis=1)

        def differ(cells: Leaves, wanted: Leaves) -> Leaves:
            return (cells[:, :planes] ^ wanted[:, :planes]) & wanted[:, planes:]

        both, wanted = (
            combine(self._tree, likely, on_top, memory),
            combine(with_planes(part, max(planes, part.planes)), matters, on_top, memory),
        )
        quads, side, builder = Quads.of(both, height, memory), LEAF_SIDE << height, TreeBuilder(memory)
        has_marks: Integers = both.leaves[:, planes].max(axis=1)
        for layer in map(both.layer, range(1, height + 1)):
            has_marks = has_marks[layer].max(axis=1)
        numbers = np.flatnonzero(has_marks[quads.rows[:, 0]])
        for place, quad in enumerate(quads.rows[numbers]):
            around = _subtree(both, height, quad)
            marks = crop(around.with_leaves(around.leaves[:, planes:]), Box(0, 0, side, side), memory)
            for x, y in scan.cell_pairs(marks, memory):
                if not combine(around.shift(-x, -y), wanted, differ, memory).root:
                    builder.add_cells(np.array([x + place * side], object), np.array([y], object))
        # The confirmed marks lie in a row of squares, one for each quad.
        row = reframe(builder.finish(), 0, 0, height + max((len(numbers) - 1).bit_length(), 1), memory)
        if not row.root:
            return EMPTY
        xs, _, ids = scan.squares(row, height)
        lower = [row.layer(below) for below in range(1, height + 1)]
        return quads.filled(numbers[(xs // side).astype(np.intp)], ids, row.leaves, lower)


def _subtree(tree: Quadtree, height: int, quad: Ids) -> Quadtree:
    """With its corner at (0, 0), and only the rows that it uses."""
    layers = [quad[None]]
    for above in range(height, -1, -1):
        used, ids = np.unique(layers[-1], return_inverse=True)
        layers[-1] = ids.reshape(-1, 4).astype(np.int32)
        layers.append(tree.layer(above)[used] if above else tree.leaves[used])  # type: ignore[arg-type]
    return build(0, 0, layers.pop(), layers[::-1])  # type: ignore[arg-type]


def _fullest_leaves(part: Quadtree, memory: int) -> list[Box]:
    xs, ys, ids = scan.squares(part, 0, lambda *_: slice(memory >> 10))
    _, firsts = np.unique(ids, return_index=True)
    fullest = firsts[np.bitwise_count(occupied(part.leaves[ids[firsts]])).sum(axis=1).argsort()[-_MOST_PROBES:]]
    return [Box(part.x + int(xs[k]), part.y + int(ys[k]), LEAF_SIDE, LEAF_SIDE) for k in fullest]


def _widened(part: Quadtree, margin: int, memory: int) -> Quadtree:
    """The cells within the margin of any of the part's."""
    tree = from_layers(part.x, part.y, occupied(part.leaves)[:, None], list(part.layers()))
    box = (measure.bounds(tree) or ONE_CELL).pad(margin)
    if box.longer_side <= _WINDOW:  # Much quicker than on trees.
        cells = np.pad(raster.to_array(tree, box, memory), margin)
        windows = np.lib.stride_tricks.sliding_window_view(cells, (2 * margin + 1, 2 * margin + 1))
        return raster.from_array(windows.max(axis=(2, 3)), box.x, box.y, memory)
    for dx, dy in ((1, 0), (0, 1)):
        covered = 1
        while step := min(covered, 2 * margin + 1 - covered):
            tree, covered = combine(tree, tree.shift(step * dx, step * dy), np.bitwise_or, memory), covered + step
    return tree.shift(-margin, -margin)


@kernel
def _match(quads: Array, leaves: Array, terms: Array, wide: Array, numbers: Array, rows: Array) -> int:
    """A term is a row of `wide`, a column, and 0 if that bit must be set or -1 if it must not."""
    count = 0
    for number in range(1, len(quads)):
        _join_rows(quads[number], leaves, wide)
        any_place = 0
        for y in range(LEAF_SIDE):
            places = _WORD
            for k in range(len(terms)):
                places &= (wide[y + terms[k, 0]] >> terms[k, 1]) ^ terms[k, 2]
                if not places:
                    break
            rows[count, y] = places
            any_place |= places
        numbers[count] = number
        count += int(any_place != 0)
    return count


@helper
def _join_rows(quad: Array, leaves: Array, wide: Array) -> None:
    for plane in range(leaves.shape[1]):
        for half in range(2):
            west, east = leaves[quad[2 * half], plane], leaves[quad[2 * half + 1], plane]
            joined = wide[(2 * plane + half) * LEAF_SIDE :]
            for y in range(LEAF_SIDE):
                joined[y] = np.int64(west[y]) | (np.int64(east[y]) << LEAF_SIDE)
