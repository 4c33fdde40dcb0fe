"""A fixed field on which a soup is stepped directly, and only where it changes.

The field is cut into strips of 24 rows. A word holds one column of a strip in its bits 4 to 27, which leaves room
for four rows of the strips above and below. Eight words make a chunk. To step, the chunks that are awake are listed,
`sweep` steps them four times as one long row with a rim of four cells, and they are scattered back. A chunk that
changed wakes those that can see the change. So one that sleeps would be the same after four more generations.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from hashlife.jit import helper, primitive, subroutine
from hashlife.jit.circuit import I32, shuffle, splat
from hashlife.jit.intrinsics import (
    Struct,
    address_of,
    bit_count,
    bytes_at,
    call,
    highest_bit,
    lowest_bit,
    slots_at,
    words_at,
)

Corners = tuple[int, int, int, int]
"""Left, top, right and bottom, all inclusive."""

RIM = 4
STRIP_ROWS = 32 - 2 * RIM
STRIPS, PANELS = 64, 3
_PANEL_CHUNKS = 62
"""A strip's chunks in one panel are the inner bits of a mask. The outer two spill into the next panels."""
WIDTH, HEIGHT = 8 * _PANEL_CHUNKS * PANELS, STRIP_ROWS * STRIPS
STRIP_BYTES = 4 * WIDTH
FIELD_BYTES = STRIP_BYTES * STRIPS
SCRATCH_BYTES = FIELD_BYTES + FIELD_BYTES // 16
FAR = 1 << 20
NOWHERE = (FAR, FAR, -FAR, -FAR)

CHUNK_BYTES = 32
_OWN_ROWS = (1 << STRIP_ROWS) - 1
_INNER_BITS = ((1 << _PANEL_CHUNKS) - 1) << 1
CHUNK, _RUN = ir.VectorType(I32, 8), ir.VectorType(I32, 16)

FIELD = np.dtype(
    [
        *((address, "i8") for address in ("cells", "scratch", "listed", "sweep", "sweep_once", "sweep_small")),
        ("work", "i8"),  # Chunks stepped.
        ("awake", "i8", (PANELS * STRIPS,)),
        ("awake_strips", "i8", (PANELS,)),
        ("stepped_strips", "i8"),
        ("stepped_chunks", "i8", (PANELS,)),
        ("stepping", "i8", (2 * PANELS * STRIPS,)),  # Places in `awake`, each followed by its mask.
        ("changes", "u1", (FIELD_BYTES // CHUNK_BYTES + 2,)),  # Of the chunks stepped, counting from the one before 0.
    ]
)
_SET_BITS = np.array(
    [
        sum(bit << (8 * k) for k, bit in enumerate(np.flatnonzero(byte & (1 << np.arange(8))).tolist()))
        for byte in range(256)
    ]
)
"""For each byte, the places of its bits as the bytes of a word."""
_WEST, _EAST, _NORTH, _SOUTH = 0x0F, 0xF0, 0x11, 0x88
"""A chunk's changes have a bit for each quarter of the rows in each half of the columns."""


def _words_at(builder: Any, address: Any, vector: Any) -> Any:
    return builder.load(builder.inttoptr(address, ir.PointerType(vector)), align=1)


@primitive
def _scatter(builder: Any, source: Any, target: Any) -> Any:
    """Return its changes."""
    new = builder.and_(_words_at(builder, source, CHUNK), CHUNK([_OWN_ROWS << RIM] * 8))
    old, as_bytes = _words_at(builder, target, CHUNK), ir.VectorType(ir.IntType(8), CHUNK_BYTES)
    builder.store(new, builder.inttoptr(target, ir.PointerType(CHUNK)), align=4)
    differing = builder.xor(new, old)
    for lanes in ([1, 0, 3, 2, 5, 4, 7, 6], [2, 3, 0, 1, 6, 7, 4, 5]):
        differing = builder.or_(differing, shuffle(builder, differing, differing, lanes))
    bits = builder.bitcast(builder.icmp_unsigned("!=", builder.bitcast(differing, as_bytes), as_bytes(None)), I32)
    return builder.zext(builder.lshr(bits, I32(12)), source.type)


@primitive
def _chunks_with(builder: Any, address: Any, changes: Any) -> Any:
    """A bit for each of 64 chunks that has any of those."""
    vector = ir.VectorType(ir.IntType(8), 64)
    found = builder.and_(
        _words_at(builder, address, vector), splat(builder, vector, builder.trunc(changes, ir.IntType(8)))
    )
    return builder.bitcast(builder.icmp_unsigned("!=", found, vector(None)), address.type)


@primitive
def _list_eight(builder: Any, address: Any, first: Any, offsets: Any) -> None:
    offsets = builder.zext(builder.bitcast(offsets, ir.VectorType(ir.IntType(8), 8)), CHUNK)
    numbers = builder.add(offsets, splat(builder, CHUNK, builder.trunc(first, I32)))
    builder.store(numbers, builder.inttoptr(address, ir.PointerType(CHUNK)), align=4)


@primitive
def _columns_with(builder: Any, address: Any, rows: Any) -> Any:
    """A bit for each of 16 words that has a cell in those rows."""
    cells = builder.and_(_words_at(builder, address, _RUN), splat(builder, _RUN, builder.trunc(rows, I32)))
    return builder.zext(builder.bitcast(builder.icmp_unsigned("!=", cells, _RUN(None)), ir.IntType(16)), address.type)


@primitive
def _rows_of(builder: Any, address: Any, count: Any) -> Any:
    """The union of that many words, but of no more than 16."""
    is_wanted = builder.icmp_signed("<", _RUN(list(range(16))), splat(builder, _RUN, builder.trunc(count, I32)))
    union = builder.module.declare_intrinsic("llvm.vector.reduce.or.v16i32", fnty=ir.FunctionType(I32, [_RUN]))
    words = builder.select(is_wanted, _words_at(builder, address, _RUN), _RUN(None))
    return builder.zext(builder.call(union, [words]), address.type)


@subroutine
def step(field: Struct, sweep: int) -> None:
    """Go on by four generations or by one, which is right only if all chunks that could change have been woken.

    Chunks go through flat loops, since the branches of one over a strip's few would mostly be guessed wrong.
    """
    count, masks = _list_awake(field)
    call(sweep, field.cells - 4 * RIM, field.listed, (count + 1) >> 1, field.scratch)
    field.work += count
    listed, cells, scratch, changes = slots_at(field.listed), field.cells, field.scratch, address_of(field.changes)
    for k in range(1, count):
        # The first of a run is only the rim of the next, and goes to the field's corner.
        chunk = np.int64(listed[k - 1]) & -int(listed[k] - listed[k - 1] == 1)
        bytes_at(changes + 1)[chunk] = _scatter(scratch + k * CHUNK_BYTES, cells + chunk * CHUNK_BYTES)
    for k in range(masks):
        place, stepped = field.stepping[2 * k], field.stepping[2 * k + 1]
        own = changes + 1 + _first_chunk(place)
        for dy, rows in ((-1, _NORTH), (0, 0xFF), (1, _SOUTH)):
            west, east = _chunks_with(own, rows & _WEST) & stepped, _chunks_with(own, rows & _EAST) & stepped
            _wake_chunks(field, place + dy, west | (west >> 1) | east | (east << 1))


@helper
def _list_awake(field: Struct) -> tuple[int, int]:
    """Return the lengths of `listed` and `stepping`."""
    count = masks = 0
    for panel in range(PANELS):
        strips, field.awake_strips[panel] = field.awake_strips[panel], 0
        field.stepped_strips |= strips
        while strips:
            place = panel * STRIPS + lowest_bit(strips)
            chunks, field.awake[np.uint64(place)] = field.awake[np.uint64(place)], 0
            field.stepping[2 * masks], field.stepping[2 * masks + 1] = place, chunks
            field.stepped_chunks[panel] |= chunks
            chunks |= chunks << 1  # Each run takes one more, as it is gathered half a chunk early.
            while chunks:
                start = min(lowest_bit(chunks), 56)
                eight = (chunks >> start) & 0xFF
                _list_eight(field.listed + 4 * count, _first_chunk(place) + start, _SET_BITS[np.uint64(eight)])
                chunks, count = chunks ^ (eight << start), count + bit_count(eight)
            strips, masks = strips & (strips - 1), masks + 1
    _list_eight(field.listed + 4 * count, _first_chunk(STRIPS + 1), 0)  # The sweep reads on past the end.
    return count, masks


@helper
def _first_chunk(place: int) -> int:
    """The number of the chunk that the lowest bit of that mask stands for."""
    return (place & (STRIPS - 1)) * PANELS * _PANEL_CHUNKS + (place >> 6) * _PANEL_CHUNKS - 1


@helper
def _wake_chunks(field: Struct, place: int, chunks: int) -> None:
    if chunks & ~_INNER_BITS:
        _mark(field, place - STRIPS * (chunks & 1), (chunks & 1) << _PANEL_CHUNKS)
        _mark(field, place + STRIPS * (chunks < 0), 2 * (chunks < 0))
    _mark(field, place, chunks & _INNER_BITS)


@helper
def _mark(field: Struct, place: int, chunks: int) -> None:
    field.awake[np.uint64(place)] |= chunks
    field.awake_strips[np.uint64(place >> 6)] |= int(chunks != 0) << (place & (STRIPS - 1))


@subroutine
def wake(field: Struct, box: Corners) -> None:
    left, top, right, bottom = box
    for panel in range(PANELS):
        first = max(left // 8 - panel * _PANEL_CHUNKS, 0)
        last = min(right // 8 - panel * _PANEL_CHUNKS, _PANEL_CHUNKS - 1)
        for strip in range(top // STRIP_ROWS, bottom // STRIP_ROWS + 1 if first <= last else 0):
            _mark(field, panel * STRIPS + strip, (4 << last) - (2 << first))


@helper
def stepped_box(field: Struct) -> Corners:
    """One that holds all chunks stepped since the last call."""
    strips, field.stepped_strips, left, right = field.stepped_strips, 0, FAR, -FAR
    for panel in range(PANELS):
        chunks, field.stepped_chunks[panel] = field.stepped_chunks[panel], 0
        if chunks:
            left = min(left, 8 * (panel * _PANEL_CHUNKS + lowest_bit(chunks) - 1))
            right = 8 * (panel * _PANEL_CHUNKS + highest_bit(chunks)) - 1
    if not strips:
        return NOWHERE
    return left, lowest_bit(strips) * STRIP_ROWS, right, (highest_bit(strips) + 1) * STRIP_ROWS - 1


@helper
def is_asleep(field: Struct) -> bool:
    awake = 0
    for panel in range(PANELS):
        awake |= field.awake_strips[panel]
    return awake == 0


@subroutine
def put_to_sleep(field: Struct) -> None:
    for panel in range(PANELS):
        strips, field.awake_strips[panel] = field.awake_strips[panel], 0
        while strips:
            field.awake[panel * STRIPS + lowest_bit(strips)] = 0
            strips &= strips - 1


@subroutine
def signature(field: Struct) -> int:
    """A hash of the chunks that are awake."""
    mixed = 0
    for panel in range(PANELS):
        strips = field.awake_strips[panel]
        while strips:
            place = panel * STRIPS + lowest_bit(strips)
            chunks, strips = field.awake[place], strips & strips - 1
            while chunks:
                address = field.cells + (_first_chunk(place) + lowest_bit(chunks)) * CHUNK_BYTES
                words, chunks = words_at(address), chunks & chunks - 1
                mixed += address + words[0] * 0x5851F42D + words[1] * 0x14057B7F + words[2] * 0x4C957F2D + words[3]
                mixed = (mixed ^ (mixed >> 29)) * 0x1E3779B97F4A7C15
    return mixed


@helper
def grown(box: Corners, margin: int) -> Corners:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


@helper
def hull(box: Corners, other: Corners) -> Corners:
    return min(box[0], other[0]), min(box[1], other[1]), max(box[2], other[2]), max(box[3], other[3])


@helper
def is_empty(box: Corners) -> bool:
    return box[0] > box[2]


@helper
def is_within(box: Corners, outer: Corners) -> bool:
    return box[0] >= outer[0] and box[1] >= outer[1] and box[2] <= outer[2] and box[3] <= outer[3]


@subroutine
def bounds(field: int, box: Corners) -> Corners:
    """Of the live cells in a box of the field at that address."""
    left, top, right, bottom = box
    first, last, rows = top // STRIP_ROWS - 1, bottom // STRIP_ROWS + 1, 0
    while not rows:
        first += 1
        if first >= last:
            return NOWHERE
        rows = _rows_used(field, first, box)
    top, rows = first * STRIP_ROWS + lowest_bit(rows) - RIM, 0
    while not rows:
        last -= 1
        rows = _rows_used(field, last, box)
    bottom = last * STRIP_ROWS + highest_bit(rows) - RIM
    columns = _columns_used(field, left, top, bottom)
    while not columns:
        left += 16
        columns = _columns_used(field, left, top, bottom)
    left, columns = left + lowest_bit(columns), _columns_used(field, right - 15, top, bottom)
    while not columns:
        right -= 16
        columns = _columns_used(field, right - 15, top, bottom)
    return left, top, right - 15 + highest_bit(columns), bottom


@helper
def _rows_within(strip: int, top: int, bottom: int) -> int:
    first, last = max(top - strip * STRIP_ROWS, 0), min(bottom - strip * STRIP_ROWS, STRIP_ROWS - 1)
    return ((2 << last) - (1 << first)) << RIM


@helper
def _rows_used(field: int, strip: int, box: Corners) -> int:
    used = 0
    for x in range(box[0], box[2] + 1, 16):
        used |= _rows_of(field + strip * STRIP_BYTES + 4 * x, box[2] + 1 - x)
    return used & _rows_within(strip, box[1], box[3])


@helper
def _columns_used(field: int, left: int, top: int, bottom: int) -> int:
    """A bit for each of the 16 from `left` on."""
    used = 0
    for strip in range(top // STRIP_ROWS, bottom // STRIP_ROWS + 1):
        used |= _columns_with(field + strip * STRIP_BYTES + 4 * left, _rows_within(strip, top, bottom))
    return used


@helper
def column(field: Struct, x: int, top: int, bottom: int) -> int:
    """Its cells from the top down, as bits. There must be no more than in a strip."""
    words = slots_at(field.cells + top // STRIP_ROWS * STRIP_BYTES + 4 * x)
    both: int = (words[0] >> RIM) | ((words[WIDTH] >> RIM) << STRIP_ROWS)
    return (both >> (top % STRIP_ROWS)) & ((2 << (bottom - top)) - 1)


@subroutine
def toggle(field: Struct, columns: int, left: int, top: int) -> None:
    """Flip the cells that the 32 words at `columns` name, which must lie within two strips."""
    words, rows = slots_at(field.cells + top // STRIP_ROWS * STRIP_BYTES + 4 * left), 1
    right = left
    for x in range(32):
        cells = slots_at(columns)[x] & 0xFFFFFFFF
        placed, rows, right = cells << (top % STRIP_ROWS), rows | cells, left + x if cells else right
        words[x] ^= (placed & _OWN_ROWS) << RIM
        words[x + WIDTH] ^= placed >> STRIP_ROWS << RIM
    wake(field, grown((left, top, right, top + highest_bit(rows)), RIM))
