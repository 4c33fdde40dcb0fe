"""Advance on the plane, by Hashlife or on a board, as the pattern's `Chooser` says."""

from collections.abc import Callable

from hashlife.engine.algorithm import Chooser
from hashlife.engine.direct.board import Board
from hashlife.engine.driver import Driver
from hashlife.engine.instant import Instant
from hashlife.engine.recursion.descent import Descent
from hashlife.engine.recursion.memos import Memos, Root, does_not_fit
from hashlife.engine.store.node_measures import TALLEST_MEASURED
from hashlife.rules.life_like import LifeLike
from hashlife.rules.transitions import Transitions
from hashlife.runtime.budget import Budget, CancelledError
from hashlife_rle.tree.quadtree import EMPTY

_NEAR = 1 << 40
"""Larger steps, and patterns further out, go by way of trees. Kernels count in 64 bits."""


class PlaneDriver(Driver):
    def advance(self, state: Instant, generations: int, budget: Budget) -> Instant:
        if not (chooser := state.chooser):
            chooser = state.chooser = Chooser(state.rule, self.tree_of(state, budget), self._tuning, self._cap)
        start, part = state.age, budget
        while True:
            left = start + generations - state.age
            if chooser.has_doubts:
                chooser.reconsider(self.tree_of(state, budget))
            if chooser.is_direct and (board := self._board_for(state, chooser, budget)):
                state = self._on_board(board, state, chooser, left, part)
            else:
                state = self._in_store(state, chooser, left, part)
            if state.age == start + generations or (state.age > start and budget.is_used_up):
                return state
            part = budget.remainder(start=state.age - start)

    def _board_for(self, state: Instant, chooser: Chooser, budget: Budget) -> Board | None:
        boards = self._caches.boards
        if state.place in boards and not boards[state.place].is_at_edge:
            return boards.pop(state.place)
        tree = self.tree_of(state, budget)
        boards.pop(state.place, None)
        chooser.is_direct = bool(box := chooser.box_for(tree, self._cap))
        if not box:
            return None
        chooser.note_board(board := self._caches.new_board(tree, state.rule, box, self._cap), tree)
        return board

    def _on_board(self, board: Board, state: Instant, chooser: Chooser, generations: int, budget: Budget) -> Instant:
        done, spent = 0, budget.spent
        while True:
            done += (steps := board.advance(generations - done, self._threads, budget))
            chooser.note(board.blocks, board.new_blocks, steps)
            if done == generations or board.is_at_edge or chooser.has_doubts or budget.is_used_up:
                return state.later(done, self._caches.keep_board(board), budget.spent - spent)
            budget.report(done)

    def _in_store(self, state: Instant, chooser: Chooser, generations: int, budget: Budget) -> Instant:
        """A step that is stopped is put off for the part that it has done, whose memos remain."""
        blocks = done = 0

        def should_stop(run: Descent) -> bool:
            nonlocal blocks, done
            if run.blocks - blocks < chooser.blocks_to_review and not budget.is_used_up:
                return False
            now = max(run.generations_done(), done)
            chooser.note(run.blocks - blocks, run.blocks - blocks, now - done)
            blocks, done = run.blocks, now
            return (chooser.has_doubts and 2 * done < generations) or (0 < 4 * done < generations and budget.is_used_up)

        if later := self._walk(state, generations, budget, should_stop):
            chooser.note(later[1] - blocks, later[1] - blocks, generations - done)
            return later[0]
        if chooser.has_doubts and not chooser.has_grown and not budget.is_used_up:
            return state  # In a wide pattern, the part done is more a part of its area than of its time.
        done &= -1 << max(done.bit_length() - 1 - chooser.has_doubts, 0)  # Round counts have the most memos.
        later = self._walk(state, done, budget.part(), lambda _: False) if done else None
        return later[0] if later else state

    def _walk(
        self, state: Instant, generations: int, budget: Budget, should_stop: Callable[[Descent], bool]
    ) -> tuple[Instant, int] | None:
        """Return the later state and the blocks stepped, or None if it was stopped."""
        caches, transitions, place = self._caches, state.rule.transitions, state.place
        is_resident = isinstance(place, Root) and place.transitions == transitions and generations < _NEAR
        if not (is_resident and caches.memos_of(place)):  # type: ignore[arg-type]
            place = None
            self.tree_of(state, budget)
        memos, spent = caches.take_memos(transitions), budget.spent

        def between_slices(run: Descent) -> bool:
            self._add_streams(run, transitions)
            return should_stop(run)

        try:
            run = self._enter(memos, state, place, generations)  # type: ignore[arg-type]
            self._add_streams(run, transitions)
            root = run.result(self._threads, budget, between_slices)
        except CancelledError:
            caches.memos[transitions] = memos
            raise
        except BaseException:
            memos.clear()  # A traceback that someone keeps must not keep the memory.
            raise
        caches.memos[transitions] = memos
        if not root:
            return None
        later = state.later(generations, root, 1 + budget.spent - spent)
        if not root.node or root.height > TALLEST_MEASURED or abs(root.x) + abs(root.y) > _NEAR * _NEAR:
            self.tree_of(later, budget)
            later.place = None
        return later, run.blocks

    def _add_streams(self, run: Descent, transitions: Transitions) -> None:
        if isinstance(transitions, LifeLike) and run.wants_shortcut:
            from hashlife.engine.streams.account import streams_for

            if streams := streams_for(transitions, self._tuning.search_factor):
                run.use_shortcut(streams)

    def _enter(self, memos: Memos, state: Instant, root: Root | None, generations: int) -> Descent:
        """If the memos have piled up or leave no room, they start afresh."""
        cap, statistics = self._caches.cap_beside_boards(self._cap), self._caches.statistics
        if not memos.has_piled_up():
            start = root or memos.stepper.to_stored(state.tree or EMPTY, cap)
            if (run := Descent(memos, start, generations, cap, self._tuning, statistics)).enter():
                return run
        if root and not state.tree:
            state.with_tree(memos.tree_of(root, cap))
        memos.clear()
        run = Descent(
            memos, memos.stepper.to_stored(state.tree or EMPTY, cap), generations, cap, self._tuning, statistics
        )
        if not run.enter():
            raise does_not_fit(cap)
        return run
