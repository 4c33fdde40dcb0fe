"""List a soup's ash as islands: cells that touch, counting every cell that is alive in some phase."""

import numpy as np

from hashlife.jit import helper, subroutine, view_as
from hashlife.jit.intrinsics import Struct, bytes_at, lowest_bit, slots_at
from hashlife.soups.kernel.field import FAR, HEIGHT, RIM, STRIP_BYTES, STRIP_ROWS, Corners
from hashlife.soups.kernel.ships import ship

MOST_CELLS = 1 << 17
"""In one soup's ash. The lists have room for twice as many."""
ROW_BITS = 11
CANVAS_BYTES = HEIGHT << ROW_BITS
_KEY_SIDE = 5

ISLAND = np.dtype([("key", "i8"), *((name, "i4") for name in ("soup", "is_ship", "start", "end")), ("box", "i4", (4,))])
"""Islands with one key are the same. One that is too large for a key gets a negative number of its own."""
ASH = np.dtype(
    [
        *((address, "i8") for address in ("first", "ever", "canvas", "seeds", "cells", "islands")),
        *((name, "i8") for name in ("soup", "cell_count", "island_count")),
    ]
)
"""A listed cell is twice its place on the canvas, plus 1 if it is alive in the first phase."""

_island_at = view_as(ISLAND)
_ISLAND_BYTES = ISLAND.itemsize
_NEIGHBOURS = tuple((dy << ROW_BITS) + dx for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy)


@subroutine
def list_islands(ash: Struct, ships: Struct, box: Corners) -> bool:
    """False, with nothing listed, if there are too many cells."""
    canvas, seeds, count = bytes_at(ash.canvas), slots_at(ash.seeds), 0
    room = MOST_CELLS - ships.count * STRIP_ROWS * STRIP_ROWS - 1
    for strip in range(box[1] // STRIP_ROWS, box[3] // STRIP_ROWS + 1):
        ever, first = slots_at(ash.ever + strip * STRIP_BYTES), slots_at(ash.first + strip * STRIP_BYTES)
        for x in range(box[0], box[2] + 1):
            rows = ever[x]
            while rows:
                if count == room:
                    return False
                place = ((strip * STRIP_ROWS + lowest_bit(rows) - RIM) << ROW_BITS) + x
                canvas[place], seeds[count] = 2 + ((first[x] >> lowest_bit(rows)) & 1), place
                rows, count = rows & rows - 1, count + 1
    for k in range(count):
        if canvas[seeds[k]]:
            _add_island(ash, _flood(ash, seeds[k]), 0)
    for number in range(ships.count):
        _add_island(ash, _list_ship(ash, ship(ships, number)), 1)
    return True


@helper
def _flood(ash: Struct, seed: int) -> int:
    """Move an island from the canvas to the list, and return where it ends there."""
    canvas, cells, done = bytes_at(ash.canvas), slots_at(ash.cells), ash.cell_count
    cells[done], canvas[seed] = 2 * seed + (canvas[seed] & 1), 0
    end: int = done + 1
    while done < end:
        for offset in _NEIGHBOURS:
            place = (cells[done] >> 1) + offset
            cells[end], end = 2 * place + (canvas[place] & 1), end + (canvas[place] >> 1)
            canvas[place] = 0
        done += 1
    return end


@helper
def _list_ship(ash: Struct, removed: Struct) -> int:
    end: int = ash.cell_count
    for x in range(32):
        rows = removed.columns[x]
        while rows:
            slots_at(ash.cells)[end] = 2 * ((lowest_bit(rows) << ROW_BITS) + x) + 1
            rows, end = rows & rows - 1, end + 1
    return end


@subroutine
def _add_island(ash: Struct, end: int, is_ship: int) -> None:
    island, cells = _island_at(ash.islands + ash.island_count * _ISLAND_BYTES), slots_at(ash.cells)
    left, top, right, bottom, key = FAR, FAR, 0, 0, is_ship
    for k in range(ash.cell_count, end):
        x, y = (cells[k] >> 1) & ((1 << ROW_BITS) - 1), cells[k] >> (1 + ROW_BITS)
        left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    if max(right - left, bottom - top) < _KEY_SIDE:
        for k in range(ash.cell_count, end):
            x, y = (cells[k] >> 1) & ((1 << ROW_BITS) - 1), cells[k] >> (1 + ROW_BITS)
            key |= (2 + (cells[k] & 1)) << (2 * ((y - top) * _KEY_SIDE + x - left + 1))
    else:
        key = ~ash.island_count
    island.key, island.soup, island.is_ship, island.start, island.end = key, ash.soup, is_ship, ash.cell_count, end
    island.box[0], island.box[1], island.box[2], island.box[3] = left, top, right, bottom
    ash.cell_count, ash.island_count = end, ash.island_count + 1
