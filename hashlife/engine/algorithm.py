"""Hashlife or the direct stepper? Hashlife steps only blocks that are new, but each costs it twice as much.

Either algorithm counts its new blocks. The choice is reviewed whenever the work has doubled, so changing over costs
little however often it is wrong, and Hashlife gets the time to learn whatever the direct stepper saw repeat.
"""

import numpy as np
from numpy.typing import NDArray

from hashlife.engine.direct.board import Board, board_bytes
from hashlife.engine.steppers.by_family import stepper_for
from hashlife.engine.tuning import Tuning
from hashlife.rule import Rule
from hashlife_rle.tree import measure
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import LEAF_SIDE, Quadtree

_LEAST_MARGIN = 4
"""In tiles, round the pattern on a new board."""
_MOST_TILES_PER_BLOCK = 2000
"""Looking past so many sleeping tiles takes as long as stepping a block."""
_ROOMY_BYTES = 64 << 20
_GROWTH = 4
_LEAST_BLOCK_BYTES = 128
"""A smaller block counts as this much work."""


class Chooser:
    """It follows one pattern from step to step."""

    def __init__(self, rule: Rule, tree: Quadtree, tuning: Tuning, cap: int) -> None:
        self._cap = cap
        self._rule, self._tree, self._tuning, self._stepper = rule, tree, tuning, stepper_for(rule.transitions)
        self.is_direct = tuning.always_direct
        self._blocks = self._new_blocks = self._passes = 0
        """Since the last review."""
        self._block_bytes = max(self._stepper.leaf_bytes, _LEAST_BLOCK_BYTES)
        self.blocks_to_review = tuning.bytes_to_choose // self._block_bytes + 1
        self._margin = _LEAST_MARGIN
        self._seen: NDArray[np.int64] | None = None
        self.has_doubts, self._rate, self._reviewed = False, 0.0, 0

    def note(self, blocks: int, new_blocks: int, generations: int) -> None:
        self._blocks += blocks
        self._new_blocks += new_blocks
        self._passes += -(-generations // self._stepper.generations)
        self.blocks_to_review -= blocks
        if self.blocks_to_review <= 0 and not self._tuning.always_direct:
            self._rate = self._new_blocks / min(max(self._passes, 1), 1 << 60)
            is_repeating = self._new_blocks < self._tuning.new_share_to_leave * self._blocks
            self.has_doubts = is_repeating if self.is_direct else self._is_chaotic()
            self.blocks_to_review = self._reviewed = self._reviewed + self._blocks
            self._blocks = self._new_blocks = self._passes = 0

    def note_board(self, board: Board, tree: Quadtree) -> None:
        """Making it counts as blocks that Hashlife would not have stepped. The next will have more room."""
        self.note((self._tuning.bytes_to_choose // 2 + 8 * tree.nbytes + board.nbytes // 64) // self._block_bytes, 0, 0)
        self._seen = board.count_new_blocks(self._seen)
        self._margin += self._margin // 2 * (board.nbytes < _ROOMY_BYTES)

    @property
    def has_grown(self) -> bool:
        """Whether the last tree that it saw is too small to judge by."""
        return self._rate > _GROWTH * self._tiles(self._tree)

    def reconsider(self, tree: Quadtree) -> None:
        """After doubts, given the pattern as it now is."""
        self._tree, self.has_doubts = tree, False
        self._margin = _LEAST_MARGIN
        self.is_direct = not self.is_direct and self._is_chaotic()

    def box_for(self, tree: Quadtree, cap: int) -> Box | None:
        """Of a board on the plane. None if that would be too large or too empty."""
        side, cells = self._stepper.shape.side, measure.bounds(tree)
        if cells and max(map(abs, cells)) < 1 << 60:
            grid, margin = max(side, LEAF_SIDE), max(self._margin * max(side, LEAF_SIDE), min(cells[2:]) // 4)
            x, y = (
                first - margin - (first - margin - corner) % grid
                for first, corner in ((cells.x, tree.x), (cells.y, tree.y))
            )
            box = Box(x, y, -((x - cells.right - margin) // grid) * grid, -((y - cells.bottom - margin) // grid) * grid)
            is_dense = box.area <= side * side * _MOST_TILES_PER_BLOCK * self._tiles(tree)
            if is_dense and board_bytes(self._rule, box) <= min(cap, self._tuning.largest_board_bytes):
                return box
        return None

    def _is_chaotic(self) -> bool:
        """Whether most tiles that have cells differ from each other, and are new in each pass."""
        tree, share = self._tree, self._tuning.new_share_to_enter
        if self._rate * self._stepper.leaf_bytes < self._tuning.least_direct_bytes or self._rate / share < self._tiles(
            tree
        ):
            return False
        are_distinct = self._stepper.shape.side > LEAF_SIDE or len(tree.leaves) / share >= _placed_leaves(tree)
        return are_distinct and bool(self.box_for(tree, self._cap))

    def _tiles(self, tree: Quadtree) -> int:
        return _placed_leaves(tree) * LEAF_SIDE**2 // self._stepper.shape.side**2 + 1


def _placed_leaves(tree: Quadtree) -> int:
    return measure.total(tree, np.arange(len(tree.leaves)) > 0)
