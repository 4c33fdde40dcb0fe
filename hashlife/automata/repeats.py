"""Take a walker any number of steps, by proving that it repeats itself where it does.

Say that in P steps the walker comes back to its state, moved by d, having visited the cells V. Its track
is V, V + d, V + 2d and so on. If the grid on the track from V + d is now what the grid on the track from
V was before, then the next P steps are the same again, and so for ever. Nothing off the track matters.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from hashlife.automata.tiles import Bytes, TileGrid
from hashlife.automata.walker import Walker
from hashlife.runtime.budget import Budget, Progress

STEPS_PER_SLICE = 1 << 22
_FIRST_LOG, _LONGEST_LOG = 1 << 14, 1 << 22
_MOST_TRACK_TILES = 2_000

Cell = tuple[int, int]


@dataclass(frozen=True)
class Snapshot:
    steps: int
    position: Cell
    state: int
    cells: int
    """Those that are not 0."""
    cell: int
    """The value below the walker."""


@dataclass(frozen=True)
class Repeat:
    proved_at: int
    period: int
    displacement: Cell
    gain: int
    """In cells for each period."""
    notes: Bytes = field(repr=False, compare=False)
    """Of the period that begins where it was proved."""
    track: Sequence[tuple[int, ...]] = field(repr=False, compare=False)
    """The cells on the track at that time, as `_on_track` lists them."""


class RepeatFinder:
    """After `run`, `end` is the snapshot at the goal, or where the walker stopped before it."""

    def __init__(self, walker: Walker, goal: int, progress: Progress | None) -> None:
        self._walker, self._goal = walker, goal
        self._budget = Budget(goal, progress)
        self._end: Snapshot | None = None
        self.repeat: Repeat | None = None

    def search(self, looks_beyond: bool) -> Repeat | None:
        """Walk to the goal, or until a repeat is proved. Looking beyond finds one that has only just begun there."""
        walker, is_going = self._walker, True
        while is_going and not self.repeat:
            is_last, length = walker.steps >= self._goal, min(max(walker.steps // 2, _FIRST_LOG), _LONGEST_LOG)
            if looks_beyond or walker.steps + 4 * length <= self._goal:
                log = np.empty(length, np.uint8)
                self.repeat = self._prove(log) if self._walk(length, log) else None
            is_going = not is_last and (
                bool(self.repeat) or self._walk(min(walker.steps + 1, self._goal - walker.steps))
            )
        return self.repeat

    def run(self, looks_beyond: bool) -> Snapshot:
        walker = self._walker
        self.search(looks_beyond)
        if self._end or not self.repeat:
            return self._end or self._snapshot()
        laps, rest = divmod(self._goal - walker.steps, self.repeat.period)
        self._walk(rest)
        now, (dx, dy) = self._snapshot(), self.repeat.displacement
        position = (now.position[0] + laps * dx, now.position[1] + laps * dy)
        return Snapshot(self._goal, position, now.state, now.cells + laps * self.repeat.gain, now.cell)

    def _snapshot(self) -> Snapshot:
        walker = self._walker
        return Snapshot(walker.steps, walker.position, walker.state, walker.grid.count_nonzero(), walker.cell)

    def _walk(self, steps: int, log: Bytes | None = None) -> bool:
        """Return whether all were taken. The snapshot at the goal is kept in passing."""
        walker, done = self._walker, 0
        while done < steps:
            if walker.steps == self._goal:
                self._end = self._snapshot()
            wanted = min(steps - done, STEPS_PER_SLICE, self._goal - walker.steps if not self._end else steps)
            taken = walker.walk(wanted) if log is None else walker.walk(wanted, log[done:])
            done += taken
            self._budget.report(min(walker.steps, self._goal))
            if taken < wanted:
                return False
        return True

    def _prove(self, log: Bytes) -> Repeat | None:
        walker, text = self._walker, log[len(log) // 4 :].tobytes()
        notes = text.find(text[: 2 * len(text) // 3], 1)
        for period in (notes, 2 * notes, 3 * notes, 4 * notes, 6 * notes) if notes > 0 else ():
            if period > len(log) // 2:
                break
            # One period shows the track. The next is checked against it.
            state, notes_before = walker.state, np.empty(period, np.uint8)
            if not self._walk(period, notes_before):
                break
            if walker.state == state:
                return self._check_lap(state, notes_before)
        return None

    def _check_lap(self, state: int, notes: Bytes) -> Repeat | None:
        walker = self._walker
        path = np.array([(0, 0), *walker.steps_of(state, notes)]).cumsum(axis=0)
        shift, start = (int(path[-1, 0]), int(path[-1, 1])), walker.position
        before, cells = _on_track(walker.grid, start, path[:-1], shift), walker.grid.count_nonzero()
        again = np.empty_like(notes)
        if before is None or not self._walk(len(notes), again) or walker.state != state or (again != notes).any():
            return None
        if _on_track(walker.grid, walker.position, path[:-1], shift) != before:
            return None
        return Repeat(walker.steps, len(notes), shift, walker.grid.count_nonzero() - cells, notes, before)


def _on_track(grid: TileGrid, start: Cell, visited: NDArray[np.int64], shift: Cell) -> Sequence[tuple[int, ...]] | None:
    """The cells on the track that are not 0, counted from the start, and their values. None if there are too many."""
    (dx, dy), tiles = shift, grid.tiles()
    corners = tiles[:, :2] * grid.side - start
    reach = int(np.abs(visited).max()) + grid.side
    if dx or dy:
        slack = 2 * reach * (isqrt(dx * dx + dy * dy) + 1)
        near = (np.abs(corners @ (-dy, dx)) <= slack) & (corners @ shift >= -slack)
    else:
        near = np.abs(corners).max(axis=1) <= reach
    if near.sum() > _MOST_TRACK_TILES:
        return None
    contents = grid.contents(tiles[near])
    owners, rows, columns = np.nonzero(contents)
    cells = corners[near][owners] + np.stack([columns, rows], axis=1)
    # Cells in one lane differ by a multiple of the shift. Each lane is on the track from its first visited cell on.
    both = np.concatenate([visited, cells])
    along = both @ shift
    lanes = np.stack([both @ (-dy, dx), along % (dx * dx + dy * dy)], axis=1) if dx or dy else both
    lane_of = np.unique(lanes, axis=0, return_inverse=True)[1].reshape(-1)
    firsts = np.full(lane_of.max() + 1, np.iinfo(np.int64).max)
    np.minimum.at(firsts, lane_of[: len(visited)], along[: len(visited)])
    is_on = (along >= firsts[lane_of])[len(visited) :]
    return sorted(map(tuple, np.column_stack([cells, contents[owners, rows, columns]])[is_on].tolist()))
