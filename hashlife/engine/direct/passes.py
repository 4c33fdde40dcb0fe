"""The kernels of a `Board`.

A pass makes each tile of one layer the centre of a block of the other, so the layers lie half a tile apart. A tile
whose block is as it was two passes ago is right already, and sleeps.

The leader offers each pass in bands of rows, which any thread may claim. So it never waits for one that is not there.
"""

from hashlife.engine.store.hash_table import hash_leaf, hash_node
from hashlife.engine.store.memory_layout import CACHE_LINE, KEY_BYTES, key_at, quarters_of, set_key
from hashlife.engine.store.node_measures import LeafShape, leaf_population
from hashlife.jit import Kernel, helper, kernel, subroutine, view_as
from hashlife.jit.intrinsics import (
    Struct,
    acquire,
    add_to,
    bytes_at,
    call_kernel,
    lowest_bit,
    publish,
    slots_at,
    struct_type,
    swap_if,
    words_at,
)

LAYER = struct_type(
    "tiles",
    "hashes",
    "changed",  # A bit for each tile that its last pass changed. A row has `board.words`, and ends with an empty one.
    "used",  # Likewise, for each that has ever had cells.
    "inside",  # One such row, of the tiles that meet the box.
    *("first", "last_row", "last_column"),  # Those tiles again.
    "masks",  # The bits within the box, for 3x3 kinds of tile: inner, first and last, down and across.
    *("sources", "source_count"),  # Pairs of a tile and where its joins end.
    "joins",  # Pairs of a bit and the bit of the rim that it fills.
    *("generations", "tables"),  # Of its last pass.
)
BOARD = struct_type(
    *LeafShape._fields,
    *("layers", "front", "rows", "columns", "words", "leaf_bytes", "stepper", "batch", "counters", "bands"),
    *("passes", "generations", "tables", "next_tables", "work"),  # What `run` is to do.
    *("is_forced", "is_open", "is_at_edge", "seen", "remembered", "last_difference", "is_repeated"),
)
COUNTER_BYTES = 6 * CACHE_LINE
_OFFERED, _CLAIMED, _DONE, BLOCKS, NEW_BLOCKS, STOP = range(0, COUNTER_BYTES, CACHE_LINE)
"""Places of the counters that threads share."""
SEEN = 1 << 15
_RARITY = 32
"""The hashes of one block in so many are kept, to estimate how many blocks are new."""

_layer_at = view_as(LAYER)
_LAYER_BYTES = LAYER.itemsize


@helper
def _layer(board: Struct, number: int) -> Struct:
    return _layer_at(board.layers + number * _LAYER_BYTES)


@Kernel
def run(board: Struct, scratch: int) -> int:
    """Return the passes done. It stops early after its work in blocks, at an open edge, or once the board repeats."""
    counters = board.counters
    for counter in (BLOCKS, NEW_BLOCKS):
        publish(counters + counter, 0)
    for done in range(board.passes):
        target, tables = _layer(board, 1 - board.front), board.next_tables if done % 2 else board.tables
        board.is_forced = target.generations != board.generations or target.tables != tables
        target.generations, target.tables = board.generations, tables
        offered = acquire(counters + _OFFERED) + board.bands
        publish(counters + _OFFERED, offered)
        while acquire(counters + _DONE) != offered:
            _take_band(board, scratch)
        board.front = 1 - board.front
        _fill_rim(board, target)
        board.is_repeated = _is_as_remembered(board)
        if acquire(counters + BLOCKS) + done * board.rows > board.work or board.is_repeated or board.is_at_edge:
            return done + 1
    return int(board.passes)


@kernel
def assist(board: Struct, scratch: int) -> None:
    while not acquire(board.counters + STOP):
        _take_band(board, scratch)


@subroutine
def _take_band(board: Struct, scratch: int) -> None:
    counters = board.counters
    claimed = acquire(counters + _CLAIMED)
    if claimed < acquire(counters + _OFFERED) and swap_if(counters + _CLAIMED, claimed, claimed + 1):
        band = claimed % board.bands
        _step_rows(board, board.rows * band // board.bands, board.rows * (band + 1) // board.bands, scratch)
        add_to(counters + _DONE, 1)


@helper
def _step_rows(board: Struct, start: int, stop: int, keys: int) -> None:
    source, target, columns = _layer(board, board.front), _layer(board, 1 - board.front), board.columns
    count = blocks = new_blocks = 0
    for place in range(start * board.words, stop * board.words):
        words_at(target.changed)[place] = 0
    for row in range(max(start, target.first), min(stop, target.last_row + 1)):
        for word in range(board.words - 1):
            awake = _awake(board, source, target, row, word)
            while awake:
                column, key = 64 * word + lowest_bit(awake), key_at(keys, count)
                nw = (row - board.front) * columns + column - board.front
                set_key(key, nw, nw + 1, nw + columns, nw + columns + 1)
                key.bucket, key.tag = row, column
                awake, count, blocks = awake & (awake - 1), count + 1, blocks + 1
                if count == board.batch:
                    count, new_blocks = 0, new_blocks + _step_batch(board, source, target, count, keys)
    add_to(board.counters + NEW_BLOCKS, new_blocks + _step_batch(board, source, target, count, keys))
    add_to(board.counters + BLOCKS, blocks)


@helper
def _awake(board: Struct, source: Struct, target: Struct, row: int, word: int) -> int:
    """A bit for each of 64 tiles that must be stepped."""
    stirred, above = (
        words_at(source.used if board.is_forced else source.changed),
        (row - board.front) * board.words + word,
    )
    bits = stirred[above] | stirred[above + board.words]
    if board.front:
        bits |= (bits << 1) | (((stirred[above - 1] | stirred[above + board.words - 1]) >> 63) & 1)
    else:
        bits |= ((bits >> 1) & ((1 << 63) - 1)) | ((stirred[above + 1] | stirred[above + board.words + 1]) << 63)
    if board.is_forced:
        bits |= words_at(target.used)[row * board.words + word]
    return int(bits & words_at(target.inside)[word])


@subroutine
def _step_batch(board: Struct, source: Struct, target: Struct, count: int, keys: int) -> int:
    """Return about how many blocks are new. After the keys come room for the results, and the stepper's scratch."""
    size, centres, new_blocks = board.leaf_bytes, keys + ((board.batch * KEY_BYTES + 63) & -64), 0
    scratch = centres + board.batch * size
    call_kernel(board.stepper, target.tables, source.tiles, keys, count, target.generations, scratch, centres)
    for j in range(count):
        key = key_at(keys, j)
        new_blocks += _RARITY * _is_new_sample(board, slots_at(source.hashes), key)
        if size == 128:  # Loops over tiles are compiled once more for two states.
            _keep(board, target, key.bucket, key.tag, centres + j * 128, 128)
        else:
            _keep(board, target, key.bucket, key.tag, centres + j * size, size)
    return new_blocks


@helper
def _is_new_sample(board: Struct, hashes: Struct, key: Struct) -> bool:
    nw, ne, sw, se = quarters_of(key)
    hashed = hash_node(hashes[nw] + (int(hashes[ne]) << 32), hashes[sw] + (int(hashes[se]) << 32))
    seen, place = words_at(board.seen), (hashed // _RARITY) % SEEN
    if hashed % _RARITY or not board.seen or seen[place] == hashed:
        return False
    seen[place] = hashed
    return True


@helper
def _keep(board: Struct, layer: Struct, row: int, column: int, centre: int, size: int) -> None:
    tile, kind = row * board.columns + column, _kind(layer, row, column)
    new, old, difference = words_at(centre), words_at(layer.tiles + tile * size), 0
    if kind:
        mask = words_at(layer.masks + kind * size)
        for k in range(size >> 3):
            new[k] = (new[k] & mask[k]) | (old[k] & ~mask[k])
    for k in range(size >> 3):
        difference |= new[k] ^ old[k]
    if difference:  # Pages that stay empty are never written, and take no memory.
        slots_at(layer.hashes)[tile] = hash_leaf(centre, size)
        for k in range(size >> 3):
            old[k] = new[k]
        _mark(board, layer, row, column)
        if kind and board.is_open:
            board.is_at_edge = True


@helper
def _kind(layer: Struct, row: int, column: int) -> int:
    down = 1 if row == layer.first else 2 if row == layer.last_row else 0
    return 3 * down + (1 if column == layer.first else 2 if column == layer.last_column else 0)


@helper
def _mark(board: Struct, layer: Struct, row: int, column: int) -> None:
    for marks in (layer.changed, layer.used):
        words_at(marks)[row * board.words + (column >> 6)] |= 1 << (column & 63)


@kernel
def fill_first_rim(board: Struct) -> None:
    _fill_rim(board, _layer(board, 0))


@subroutine
def _fill_rim(board: Struct, layer: Struct) -> None:
    """Copy the cells at the edges, in tiles that have changed, to the places outside that stand for them."""
    sources, joins, start = words_at(layer.sources), words_at(layer.joins), 0
    for k in range(layer.source_count):
        row, column = divmod(sources[2 * k], board.columns)
        if (words_at(layer.changed)[row * board.words + (column >> 6)] >> (column & 63)) & 1:
            for join in range(start, sources[2 * k + 1]):
                if _copy_cell(board, bytes_at(layer.tiles), joins[2 * join], joins[2 * join + 1]):
                    row, column = divmod((joins[2 * join + 1] >> 3) // board.leaf_bytes, board.columns)
                    _mark(board, layer, row, column)
        start = sources[2 * k + 1]


@helper
def _copy_cell(board: Struct, cells: Struct, source: int, target: int) -> int:
    """Return the bits that this changes."""
    difference = 0
    for plane in range(0, board.leaf_bytes, (board.side * board.side * board.cell_bits) >> 3):
        old = cells[plane + (target >> 3)] >> (target & 7)
        flips = ((cells[plane + (source >> 3)] >> (source & 7)) ^ old) & ((1 << board.cell_bits) - 1)
        cells[plane + (target >> 3)] ^= flips << (target & 7)
        difference |= flips
    return difference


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


@Kernel
def population(board: Struct, scratch: int) -> int:
    layer, size, total = _layer(board, board.front), board.leaf_bytes, 0
    for row in range(layer.first, layer.last_row + 1):
        for word in range(board.words - 1):
            used = words_at(layer.used)[row * board.words + word] & words_at(layer.inside)[word]
            while used:
                column, used = 64 * word + lowest_bit(used), used & (used - 1)
                tile = layer.tiles + (row * board.columns + column) * size
                kind = _kind(layer, row, column)
                if kind:
                    for k in range(size >> 3):
                        words_at(scratch)[k] = words_at(tile)[k] & words_at(layer.masks + kind * size)[k]
                    tile = scratch
                total += leaf_population(board, tile)
    return total
