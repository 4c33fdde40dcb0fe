"""Find a part in a tree, at a cost that follows the tree's distinct nodes.

Each match is given by one cell, its *corner*, which is where the top-left corner of the part's bounds lies. The cells
that *matter* to a match are the part's own, and all others within the margin of them, which must be empty.

A small part is matched as one *window* of cells, which is slid over each distinct quad of leaves. A large part is first
probed with a few windows, and the places that pass are then compared in full.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hashlife.geometry.boolean import combine, stacked
from hashlife.geometry.quads import Quads
from hashlife.jit import helper, kernel
from hashlife.jit.arrays import IntArray, IntMatrix
from hashlife.jit.branchless import one_if
from hashlife.runtime.lazy import lazy
from hashlife_rle.limits import require_memory
from hashlife_rle.tree import measure, raster, scan
from hashlife_rle.tree.box import ONE_CELL, Box
from hashlife_rle.tree.builder import TreeBuilder
from hashlife_rle.tree.quadtree import EMPTY, LEAF_SIDE, Ids, Integers, Leaves, Quadtree, build, from_layers, occupied
from hashlife_rle.tree.reframe import crop, height_for, reframe
from hashlife_rle.tree.states import States, unpack, with_planes

_LARGEST_WINDOW = LEAF_SIDE + 1
"""From anywhere in a quad's first leaf, a square of this side stays within the quad."""
_MOST_PROBES = 4
"""So many leaves of a large part leave hardly any place that is no match."""
_MOST_PROBE_CANDIDATES = 4096
"""The probes are chosen among the first so many leaves of the part."""
_BYTES_PER_QUAD = 3 * 4 * LEAF_SIDE
"""A quad in which a window matches gets a leaf of corners, which is copied twice on its way into a tree."""
_WHOLE_ROW = (1 << LEAF_SIDE) - 1


class _Hits(NamedTuple):
    """These are the places at which a window matches."""

    quads: Integers
    """These are the numbers of the quads in whose first leaf the window's corner can lie."""
    rows: NDArray[np.uint32]
    """For each of those quads, this has the rows of a leaf with a cell at each such place."""


class Matcher:
    """A matcher looks for parts in one tree. A match has no other cell within `margin` of any of its own."""

    def __init__(self, tree: Quadtree, margin: int, memory: int) -> None:
        self._tree = tree
        self._margin = margin
        self._memory = memory
        self._absent_leaves: set[bytes] = set()
        """The tree is known to lack these probes. The phases of a large oscillator mostly share theirs."""

    @lazy
    def _quads(self) -> Quads:
        return Quads.of(self._tree, 0, self._memory)

    def count(self, part: Quadtree) -> int:
        """Return the number of matches. For a small part, this is quicker than counting its `corners`."""
        box = self._box_of(part)
        if box.longer_side > _LARGEST_WINDOW:
            return measure.population(self.corners(part))
        hits = self._match_whole(part, box)
        if not len(hits.quads):
            return 0
        counts = np.zeros(len(self._quads.rows), np.int64)
        counts[hits.quads] = np.bitwise_count(hits.rows).sum(axis=1)
        return measure.total(self._quads.places, counts)

    def corners(self, part: Quadtree) -> Quadtree:
        """Return the corner of every match."""
        box = self._box_of(part)
        if box.longer_side <= _LARGEST_WINDOW:
            found = self._quads.with_leaves(*self._match_whole(part, box))
        else:
            part = part.shift(-box.x, -box.y)
            found = self._probe(part)
            if found.root:
                found = self._confirmed(found, part, box.longer_side)
        return found.shift(self._margin, self._margin)

    def _box_of(self, part: Quadtree) -> Box:
        """Return the bounds of the cells that matter."""
        return (measure.bounds(part) or ONE_CELL).pad(self._margin)

    def _match_whole(self, part: Quadtree, box: Box) -> _Hits:
        states = raster.to_array(part, box, self._memory)
        return self._match_window(states, _near_any(states, self._margin))

    def _probe(self, part: Quadtree) -> Quadtree:
        """Return the places for the part's (0, 0) at which the tree has the cells of the part's fullest leaves."""
        likely = None
        for x, y, leaf in _fullest_leaves(part):
            if leaf.tobytes() in self._absent_leaves:
                return EMPTY
            states = unpack(leaf[None])[0]
            # A probe need not check all of a wide margin, and the nearest cells rule out the most.
            hits = self._match_window(states, _near_any(states, min(self._margin, 1)))
            if not len(hits.quads):
                self._absent_leaves.add(leaf.tobytes())
                return EMPTY
            places = self._quads.with_leaves(*hits).shift(-x, -y)
            likely = combine(likely, places, np.bitwise_and, self._memory) if likely else places
            if not likely.root:
                break
        return likely or EMPTY

    def _match_window(self, states: States, matters: NDArray[np.bool_]) -> _Hits:
        """Return the places at which the tree has these states, in the cells that matter."""
        tree = self._tree
        quads = self._quads.rows
        if int(states.max()) >> tree.planes:  # The tree cannot hold such a state.
            return _Hits(np.zeros(0, np.int32), np.zeros((0, LEAF_SIDE), np.uint32))
        planes = np.arange(tree.planes)[:, None]
        ys, xs = np.nonzero(matters)
        wanted_bits = (states[ys, xs] >> planes) & 1
        columns = np.broadcast_arrays(2 * LEAF_SIDE * planes + ys, xs, wanted_bits - 1)
        terms = np.stack(columns, axis=2).reshape(-1, 3).astype(np.int64)
        terms = terms[(-terms[:, 2]).argsort(stable=True)]  # Cells that must be there rule out the most, and go first.

        require_memory(len(quads) * _BYTES_PER_QUAD, self._memory)
        numbers = np.empty(len(quads), np.int32)
        rows = np.empty((len(quads), LEAF_SIDE), np.uint32)
        scratch = np.empty(2 * LEAF_SIDE * tree.planes, np.int64)
        count = _match(quads, tree.leaves.reshape(len(tree.leaves), -1), terms, scratch, numbers, rows)
        return _Hits(numbers[:count], rows[:count])

    def _confirmed(self, likely: Quadtree, part: Quadtree, longer_side: int) -> Quadtree:
        """Return those of the likely places at which the whole part matches, with its (0, 0) there.

        Each is tried once in each distinct quad of nodes that are as large as the part.
        """
        memory = self._memory
        planes = max(self._tree.planes, part.planes)
        height = height_for(longer_side)
        side = LEAF_SIDE << height
        # Both of these have one plane on top of their states: the likely places, and the cells that matter.
        cells = combine(with_planes(self._tree, planes), likely, stacked, memory)
        wanted = combine(with_planes(part, planes), _widened(part, self._margin, memory), stacked, memory)

        def mismatches(seen: Leaves, sought: Leaves) -> Leaves:
            return (seen[:, :planes] ^ sought[:, :planes]) & sought[:, planes:]

        quads = Quads.of(cells, height, memory)
        has_likely: Integers = cells.leaves[:, planes].max(axis=1)
        for below in range(1, height + 1):
            has_likely = has_likely[cells.layer(below)].max(axis=1)
        numbers = np.flatnonzero(has_likely[quads.rows[:, 0]])

        # The confirmed places are gathered in a row of squares, with one square for each of those quads.
        builder = TreeBuilder(memory)
        for index, quad in enumerate(quads.rows[numbers]):
            around = _tree_of_quad(cells, height, quad)
            in_first_node = crop(around.with_leaves(around.leaves[:, planes:]), Box(0, 0, side, side), memory)
            for x, y in scan.cell_pairs(in_first_node, memory):
                if not combine(around.shift(-x, -y), wanted, mismatches, memory).root:
                    builder.add_cells(np.array([x + index * side], object), np.array([y], object))
        row = reframe(builder.finish(), 0, 0, height + max((len(numbers) - 1).bit_length(), 1), memory)
        if not row.root:
            return EMPTY
        xs, _, nodes = scan.squares(row, height)
        lower_layers = [row.layer(below) for below in range(1, height + 1)]
        return quads.filled(numbers[(xs // side).astype(np.intp)], nodes, row.leaves, lower_layers)


def _near_any(states: States, reach: int) -> NDArray[np.bool_]:
    """Tell for each cell of an array whether any within reach of it is not in state 0."""
    side = 2 * reach + 1
    around_each_cell = np.lib.stride_tricks.sliding_window_view(np.pad(states, reach), (side, side))
    return np.asarray(around_each_cell.any(axis=(2, 3)))


def _tree_of_quad(tree: Quadtree, height: int, quad: Ids) -> Quadtree:
    """Return a tree of four nodes of that height, with its corner at (0, 0) and only the rows that it uses."""
    layers = []
    nodes = quad[None]
    for below in range(height, -1, -1):
        used, renumbered = np.unique(nodes, return_inverse=True)
        layers.append(renumbered.reshape(-1, 4).astype(np.int32))
        if below:
            nodes = tree.layer(below)[used]
    return build(0, 0, tree.leaves[used], reversed(layers))


def _fullest_leaves(part: Quadtree) -> list[tuple[int, int, Leaves]]:
    """Return the x, y and rows of a few different leaves of the part, the fullest first."""
    xs, ys, leaves = scan.squares(part, 0, lambda *_: slice(_MOST_PROBE_CANDIDATES))
    _, distinct = np.unique(leaves, return_index=True)
    populations = np.bitwise_count(occupied(part.leaves[leaves[distinct]])).sum(axis=1)
    fullest = distinct[populations.argsort()[::-1][:_MOST_PROBES]]
    return [(part.x + int(xs[index]), part.y + int(ys[index]), part.leaves[leaves[index]]) for index in fullest]


def _widened(part: Quadtree, margin: int, memory: int) -> Quadtree:
    """Return the cells within the margin of any of the part's. Each pass doubles the width that has been covered."""
    tree = from_layers(part.x, part.y, occupied(part.leaves)[:, None], list(part.layers()))
    width = 2 * margin + 1
    for across, down in ((1, 0), (0, 1)):
        covered = 1
        while covered < width:
            step = min(covered, width - covered)
            tree = combine(tree, tree.shift(step * across, step * down), np.bitwise_or, memory)
            covered += step
    return tree.shift(-margin, -margin)


@kernel
def _match(
    quads: IntMatrix[np.int32],
    leaves: IntMatrix[np.uint32],
    terms: IntMatrix[np.int64],
    quad_rows: IntArray[np.int64],
    numbers: IntArray[np.int32],
    hits: IntMatrix[np.uint32],
) -> int:
    """List the quads in which a window matches, in `numbers` and `hits`, and return how many there are.

    A term is one bit that matters: its row in `quad_rows`, its column, and 0 if it must be set or -1 if it must not.
    One word holds the verdict for all 32 places of a row at once.
    """
    count = 0
    for number in range(1, len(quads)):
        _join_rows(quads[number], leaves, quad_rows)
        any_place = 0
        for y in range(LEAF_SIDE):
            places = _WHOLE_ROW
            for term in range(len(terms)):
                places &= (quad_rows[y + terms[term, 0]] >> terms[term, 1]) ^ terms[term, 2]
                if not places:
                    break
            hits[count, y] = places
            any_place |= places
        numbers[count] = number
        count += one_if(any_place != 0)
    return count


@helper
def _join_rows(quad: IntArray[np.int32], leaves: IntMatrix[np.uint32], quad_rows: IntArray[np.int64]) -> None:
    """Write out a quad as 64 rows of 64 cells, for one plane after the other."""
    for plane in range(leaves.shape[1] // LEAF_SIDE):
        for half in range(2):
            west = leaves[quad[2 * half]][plane * LEAF_SIDE :]
            east = leaves[quad[2 * half + 1]][plane * LEAF_SIDE :]
            joined = quad_rows[(2 * plane + half) * LEAF_SIDE :]
            for y in range(LEAF_SIDE):
                joined[y] = int(np.int64(west[y]) | (np.int64(east[y]) << LEAF_SIDE))
