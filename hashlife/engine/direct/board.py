"""The direct stepper for bounded grids: one bit per cell, 512 cells at a time.

A board is a bitmap with a rim one cell wide. Before each generation the rim is filled with the cells
that it stands for, which is all that tells one kind of grid from another. Rows follow each other in
one array, so a cell's neighbours are always the same distances away.
"""

from functools import lru_cache

import numpy as np

from hashlife.engine.steppers.logic import next_cells
from hashlife.jit import kernel, machine
from hashlife.jit.circuit import I64, LANES, ROWS, Circuit, Value, new_function, repeat
from hashlife.jit.intrinsics import Array, call
from hashlife.rules.grid import Coordinates, Grid
from hashlife.rules.life_like import LifeLike
from hashlife.runtime import costs
from hashlife.runtime.budget import Budget
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import Quadtree
from hashlife_rle.tree.raster import from_bitmap, to_bitmap

_WORDS_PER_SLICE = 1 << 23
_SPARE, _MASK, _REMEMBERED = 1, 2, 3


def board_bytes(box: Box) -> int:
    """The most memory that a board takes, with its conversion to a tree."""
    return 10 * (box.width + 66) * (box.height + 34) // 8 + 160 * (box.width + box.height)


class Board:
    """`box` is the whole grid or, along an endless side, as much of it as the pattern will reach."""

    def __init__(self, tree: Quadtree, rule: LifeLike, grid: Grid, box: Box, memory: int) -> None:
        x, y, width, height = box
        self._corner, self._memory = (x - 1, y - 1), memory
        self._stepper = _compile_stepper(rule)
        self._stride, self._rows = (width + 2 + 63) // 64, height + 2
        self._margin = self._stride + LANES  # So that the stepper may read and write past both ends.
        self._planes = np.zeros((4, self._rows * self._stride + 2 * self._margin), np.int64)
        bitmap = to_bitmap(tree, box.pad(1), memory)
        self._bitmap(0)[:, : bitmap.shape[1]] = bitmap
        self._bitmap(_MASK)[1:-1] = np.frombuffer(((2 << width) - 2).to_bytes(8 * self._stride, "little"), "<u4")
        xs, ys = _rim(grid, width, height)
        self._joins = np.stack([self._bits(xs, ys), self._bits(*grid.inside(xs, ys))], axis=1)
        self._age, self._remembered_age = 0, 0
        self._planes[_REMEMBERED] = self._planes[0]

    def _bitmap(self, plane: int) -> Array:
        return self._planes[plane, self._margin : -self._margin].view(np.uint32).reshape(self._rows, -1)

    def _bits(self, xs: Coordinates, ys: Coordinates) -> Coordinates:
        return (self._margin + (ys + 1) * self._stride) * 64 + xs + 1

    def advance(self, generations: int, budget: Budget) -> int:
        """Work for a moment, and return how many of the generations are done. Whole periods are skipped."""
        if self._age > 2 * self._remembered_age:  # Brent's way of finding a cycle.
            self._planes[_REMEMBERED], self._remembered_age = self._planes[0], self._age
        moment = _WORDS_PER_SLICE // (self._planes.shape[1] + 2 * len(self._joins)) + 1
        steps = min(generations, moment, self._age + 256)
        done = _step(self._stepper.address, self._planes, self._joins, self._margin, self._stride, steps)
        self._age += done
        budget.spend(costs.STEPPING_DIRECTLY.of(done * (self._planes.shape[1] + 2 * len(self._joins))))
        if np.array_equal(self._planes[0], self._planes[_REMEMBERED]):
            period, self._remembered_age = self._age - self._remembered_age, self._age
            done += (generations - done) // period * period
        return done

    def tree(self) -> Quadtree:
        return from_bitmap(self._bitmap(0), *self._corner, self._memory)


def _rim(grid: Grid, width: int, height: int) -> tuple[Coordinates, Coordinates]:
    """The places outside the joined edges."""
    corner = int(bool(grid.width))
    across = np.arange(-corner, width + corner) if grid.height and grid.kind != "P" else np.arange(0)
    down = np.arange(height if grid.width and grid.kind != "P" else 0)
    xs = [across, across, np.full_like(down, -1), np.full_like(down, width)]
    ys = [np.full_like(across, -1), np.full_like(across, height), down, down]
    return np.concatenate(xs), np.concatenate(ys)


@kernel
def _step(stepper: int, planes: Array, joins: Array, margin: int, stride: int, generations: int) -> int:
    """Run plane 0, but stop early if it comes to equal the remembered one. Return the generations done."""
    words = planes.shape[1]
    start, plane_bytes = np.int64(planes.ctypes.data) + 8 * margin, 8 * words
    vectors = (words - 2 * margin + LANES - 1) // LANES
    done = same = 0
    while done < generations and same < words:
        cells, stepped = planes[done & 1], planes[~done & 1]
        for k in range(len(joins)):
            target, source = joins[k, 0], joins[k, 1]
            cells[target >> 6] |= (cells[source >> 6] >> (source & 63) & 1) << (target & 63)
        now, then = start + (done & 1) * plane_bytes, start + (~done & 1) * plane_bytes
        call(stepper, now, then, start + _MASK * plane_bytes, 8 * stride, vectors)
        done += 1
        # Looking first where the last difference was usually settles it at once.
        if stepped[same] == planes[_REMEMBERED, same]:
            same = 0
            while same < words and stepped[same] == planes[_REMEMBERED, same]:
                same += 1
    if done & 1:
        for k in range(words):
            planes[0, k] = planes[_SPARE, k]
    return done


@lru_cache(maxsize=16)
def _compile_stepper(rule: LifeLike) -> machine.Code:
    return machine.load(__name__, str(rule), lambda: _emit(rule))


def _emit(rule: LifeLike) -> str:
    builder, (source, target, mask, stride, vectors) = new_function(5)

    def pointer(address: Value, offset: Value) -> Value:
        return builder.inttoptr(builder.add(address, offset), ROWS.as_pointer())

    def step_vector(offset: Value) -> list[Value]:
        def stepped(skew: int) -> Value:
            def line(rows_on: int) -> Value:
                row = builder.add(builder.add(source, I64(skew)), builder.mul(stride, I64(rows_on)))
                return builder.load(pointer(row, offset), align=2)

            return next_cells(Circuit(builder), rule, line, are_rows=True)

        # The ends of words come out wrong, so each half is taken from the middle of a word that straddles it.
        low = builder.lshr(builder.shl(stepped(-2), ROWS([16] * LANES)), ROWS([32] * LANES))
        cells = builder.or_(low, builder.shl(builder.lshr(stepped(2), ROWS([16] * LANES)), ROWS([32] * LANES)))
        builder.store(builder.and_(cells, builder.load(pointer(mask, offset), align=8)), pointer(target, offset), 8)
        return [builder.add(offset, I64(8 * LANES))]

    repeat(builder, vectors, [I64(0)], step_vector)
    builder.ret_void()
    return str(builder.module)
