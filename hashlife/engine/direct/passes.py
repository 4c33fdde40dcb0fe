"""The kernels of a `Board`.

A pass makes each tile of one layer the centre of a block of the other, so the layers lie half a tile apart. A tile
whose block is as it was two passes ago is right already, and sleeps.

The leader offers each pass in bands of rows, which any thread may claim. So it never waits for one that is not there.
"""

import numpy as np

from hashlife.engine.store.layout import KEY_BYTES, key_at, set_key
from hashlife.jit import helper, kernel, subroutine, view_as
from hashlife.jit.intrinsics import (
    Struct,
    acquire,
    add_to,
    bytes_at,
    call_kernel,
    publish,
    struct_type,
    swap_if,
    words_at,
)

LAYER = struct_type(
    *("tiles", "changed", "changed_rows"),  # The last two have a byte for each tile or row that its last pass changed.
    *("first", "last_row", "last_column"),  # The tiles that meet the grid.
    "masks",  # The bits within the grid, for 3x3 kinds of tile: inner, first and last, down and across.
    *(
        "sources",
        "source_count",
        "joins",
    ),  # A tile and where its joins end; a bit and the bit of the rim that it fills.
    *("generations", "tables"),  # Of its last pass.
)
BOARD = np.dtype(
    [
        *struct_type("layers", "front", "rows", "columns", "leaf_bytes", "cell_mask", "planes", "plane_bytes").descr,
        *struct_type("stepper", "batch", "counters", "bands", "is_forced", "remembered", "last_difference").descr,
    ]
)
COUNTER_BYTES = 5 * 64
_OFFERED, _CLAIMED, _DONE, _BLOCKS, STOP = range(0, COUNTER_BYTES, 64)
"""Places of the counters that threads share."""

_layer_at = view_as(LAYER)
_LAYER_BYTES = LAYER.itemsize


@helper
def _layer(board: Struct, number: int) -> Struct:
    return _layer_at(board.layers + number * _LAYER_BYTES)


@kernel
def run(board: Struct, scratch: int, passes: int, generations: int, tables: int, next_tables: int, work: int) -> int:
    """Return the passes done. It stops after that many blocks' work, or once the board is as it was remembered."""
    counters = board.counters
    publish(counters + _BLOCKS, 0)
    for done in range(passes):
        target = _layer(board, 1 - board.front)
        board.is_forced = target.generations != generations or target.tables != tables
        target.generations, target.tables = generations, tables
        offered = acquire(counters + _OFFERED) + board.bands
        publish(counters + _OFFERED, offered)
        while acquire(counters + _DONE) != offered:
            _take_band(board, scratch)
        board.front = 1 - board.front
        _fill_rim(board, target)
        tables, next_tables = next_tables, tables
        if acquire(counters + _BLOCKS) + done * board.rows > work or _is_as_remembered(board):
            return done + 1
    return passes


@kernel
def assist(board: Struct, scratch: int) -> None:
    while not acquire(board.counters + STOP):
        _take_band(board, scratch)


def blocks_done(counters: np.ndarray) -> int:
    return int(counters.view(np.uint32)[_BLOCKS // 4])


@subroutine
def _take_band(board: Struct, scratch: int) -> None:
    counters = board.counters
    claimed = acquire(counters + _CLAIMED)
    if claimed < acquire(counters + _OFFERED) and swap_if(counters + _CLAIMED, claimed, claimed + 1):
        band, blocks = claimed % board.bands, 0
        for row in range(board.rows * band // board.bands, board.rows * (band + 1) // board.bands):
            blocks += _step_row(board, row, scratch)
        add_to(counters + _BLOCKS, blocks)
        add_to(counters + _DONE, 1)


@helper
def _step_row(board: Struct, row: int, scratch: int) -> int:
    """Return the blocks stepped."""
    source, target, columns = _layer(board, board.front), _layer(board, 1 - board.front), board.columns
    if bytes_at(target.changed_rows)[row]:
        bytes_at(target.changed_rows)[row] = 0
        for tile in range(row * columns, (row + 1) * columns):
            bytes_at(target.changed)[tile] = 0
    above = row - board.front
    if not target.first <= row <= target.last_row or not (
        board.is_forced or bytes_at(source.changed_rows)[above] or bytes_at(source.changed_rows)[above + 1]
    ):
        return 0
    changed, count, total = bytes_at(source.changed), 0, 0
    for column in range(target.first, target.last_column + 1):
        nw = above * columns + column - board.front
        key = key_at(scratch, count)
        set_key(key, nw, nw + 1, nw + columns, nw + columns + 1)
        key.tag = column
        count += (
            board.is_forced | changed[nw] | changed[nw + 1] | changed[nw + columns] | changed[nw + columns + 1]
        ) & 1
        if count == board.batch or (count and column == target.last_column):
            _step_batch(board, source, target, row, count, scratch)
            count, total = 0, total + count
    return total


@subroutine
def _step_batch(board: Struct, source: Struct, target: Struct, row: int, count: int, keys: int) -> None:
    """After the keys come room for the results, and the stepper's own scratch space."""
    size, centres = board.leaf_bytes, keys + ((board.batch * KEY_BYTES + 63) & -64)
    call_kernel(
        board.stepper,
        target.tables,
        source.tiles,
        keys,
        count,
        target.generations,
        centres + board.batch * size,
        centres,
    )
    for j in range(count):
        column = key_at(keys, j).tag
        tile, kind = row * board.columns + column, 3 * _kind(row, target.first, target.last_row)
        mask = words_at(target.masks + (kind + _kind(column, target.first, target.last_column)) * size)
        new, old, difference = words_at(centres + j * size), words_at(target.tiles + tile * size), 0
        for k in range(size >> 3):
            difference |= (new[k] ^ old[k]) & mask[k]
        if difference:  # Pages that stay empty are never written, and take no memory.
            for k in range(size >> 3):
                old[k] ^= (new[k] ^ old[k]) & mask[k]
            bytes_at(target.changed)[tile] = bytes_at(target.changed_rows)[row] = 1


@helper
def _kind(place: int, first: int, last: int) -> int:
    return 1 if place == first else 2 if place == last else 0


@kernel
def fill_first_rim(board: Struct) -> None:
    _fill_rim(board, _layer(board, 0))


@subroutine
def _fill_rim(board: Struct, layer: Struct) -> None:
    """Copy the cells at the edges, in tiles that have changed, to the places outside that stand for them."""
    sources, joins, cells, start = words_at(layer.sources), words_at(layer.joins), bytes_at(layer.tiles), 0
    for k in range(layer.source_count):
        for join in range(start, sources[2 * k + 1] if bytes_at(layer.changed)[sources[2 * k]] else 0):
            source, target, difference = joins[2 * join], joins[2 * join + 1], 0
            for plane in range(0, board.planes * board.plane_bytes, board.plane_bytes):
                old = cells[plane + (target >> 3)] >> (target & 7)
                flips = ((cells[plane + (source >> 3)] >> (source & 7)) ^ old) & board.cell_mask
                cells[plane + (target >> 3)] ^= flips << (target & 7)
                difference |= flips
            if difference:
                tile = (target >> 3) // board.leaf_bytes
                bytes_at(layer.changed)[tile] = bytes_at(layer.changed_rows)[tile // board.columns] = 1
        start = sources[2 * k + 1]


@helper
def _is_as_remembered(board: Struct) -> bool:
    """Looking first where the last difference was usually settles it at once."""
    if board.front or not board.remembered:
        return False
    now, then = words_at(_layer(board, 0).tiles), words_at(board.remembered)
    words, place = (board.rows * board.columns * board.leaf_bytes) >> 3, board.last_difference
    for _ in range(words):
        if now[place] != then[place]:
            board.last_difference = place
            return False
        place = place + 1 if place + 1 < words else 0
    return True
