"""All that an engine keeps between steps: the memos of each rule, and the last boards. They share its cap."""

from hashlife.engine.direct.board import Board, board_bytes
from hashlife.engine.instant import Instant
from hashlife.engine.recursion.memos import Memos, Root
from hashlife.engine.recursion.worker import Worker
from hashlife.engine.tuning import Statistics, Tuning
from hashlife.rule import Rule
from hashlife.rules.transitions import Transitions
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import Quadtree

_MOST_RULES, _MOST_BOARDS = 16, 2


class Caches:
    """What a step is using is taken out, so that a step within its progress callback cannot disturb it."""

    def __init__(self, tuning: Tuning, statistics: Statistics) -> None:
        self.tuning, self.statistics = tuning, statistics
        self.memos: dict[Transitions, Memos] = {}
        self.boards: dict[object, Board] = {}

    @property
    def nbytes(self) -> int:
        return sum(memos.nbytes for memos in self.memos.values()) + sum(board.nbytes for board in self.boards.values())

    def step_again(self, state: Instant, generations: int) -> Instant | None:
        """The fast path of `Memos.step_again`."""
        root, chooser = state.place, state.chooser
        if (
            type(root) is not Root
            or not chooser
            or chooser.is_direct
            or chooser.has_doubts
            or state.rule.transitions is not root.transitions
        ):
            return None
        memos = self.memos_of(root)
        if not memos or not (later := memos.step_again(root, generations)):
            return None
        worker: Worker = memos.worker  # type: ignore[assignment]
        self.statistics.solved += (solved := worker.solved)
        chooser.note(worker.blocks, worker.blocks, generations)
        return state.later(generations, later, 1 + solved)

    def take_memos(self, transitions: Transitions) -> Memos:
        if memos := self.memos.pop(transitions, None):
            return memos
        if len(self.memos) >= _MOST_RULES:
            del self.memos[next(iter(self.memos))]
        return Memos(transitions, self.memos, self.tuning)

    def cap_beside_boards(self, cap: int) -> int:
        """Boards that would crowd the memos are dropped."""
        if self.boards and (size := sum(board.nbytes for board in self.boards.values())) < cap // 4:
            return cap - size
        self.boards.clear()
        return cap

    def new_board(self, tree: Quadtree, rule: Rule, box: Box, cap: int, longest_step: int | None = None) -> Board:
        size = board_bytes(rule, box)
        while self.boards and (len(self.boards) >= _MOST_BOARDS or self.nbytes + size > cap):
            del self.boards[next(iter(self.boards))]
        while self.memos and self.nbytes + size > cap:
            del self.memos[next(iter(self.memos))]
        self.statistics.boards += 1
        return Board(tree, rule, box, cap, longest_step)

    def keep_board(self, board: Board) -> object:
        """Return its key."""
        self.boards[key := object()] = board
        return key

    def copy_out(self, place: object, cap: int) -> Quadtree | None:
        """None if the place is lost."""
        if not isinstance(place, Root):
            return board.tree(cap) if (board := self.boards.get(place)) else None
        if not (memos := self.memos_of(place)):
            return None
        del self.memos[place.transitions]  # They are in no fit state if this is interrupted.
        tree = memos.tree_of(place, cap)
        self.memos[place.transitions] = memos
        return tree

    def population_at(self, place: object, cap: int) -> int | None:
        """None if it must be counted on the tree."""
        if not isinstance(place, Root):
            return board.population() if (board := self.boards.get(place)) else None
        return memos.population_of(place, cap) if (memos := self.memos_of(place)) else None

    def bounds_at(self, place: object, cap: int) -> Box | None:
        """Likewise."""
        return memos.bounds_of(place, cap) if isinstance(place, Root) and (memos := self.memos_of(place)) else None

    def memos_of(self, root: Root) -> Memos | None:
        memos = self.memos.get(root.transitions)
        return memos if memos and memos.store.epoch is root.epoch else None
