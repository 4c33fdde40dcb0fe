"""A fixed field on which a soup is stepped directly, and only where it changes.

The field is cut into strips of 24 rows. A word holds one column of a strip in its bits 4 to 27, which leaves room
for four rows of the strips above and below. Eight words make a chunk. To step, the chunks that are awake are
gathered with a rim of four cells into one long row, swept four times, and scattered back. A chunk that changed
wakes those that can see the change. So one that sleeps would be the same after four more generations.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from hashlife.jit import helper, primitive, subroutine
from hashlife.jit.intrinsics import Struct, call, highest_bit, lowest_bit, slots_at, words_at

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

_CHUNK_BYTES = 32
_OWN_ROWS = (1 << STRIP_ROWS) - 1
_INNER_BITS = ((1 << _PANEL_CHUNKS) - 1) << 1
_CHUNK = ir.VectorType(ir.IntType(32), 8)

FIELD = np.dtype(
    [
        *((address, "i8") for address in ("cells", "scratch", "other_scratch", "sweep")),
        ("work", "i8"),  # Chunks stepped.
        ("awake", "i8", (PANELS * STRIPS,)),
        ("awake_strips", "i8", (PANELS,)),
        ("stepped_strips", "i8"),
        ("stepped_chunks", "i8", (PANELS,)),
        ("stepping", "i8", (2 * PANELS * STRIPS,)),  # Places in `awake`, each followed by its mask.
    ]
)


def _chunk_at(builder: Any, address: Any, offset: int = 0) -> Any:
    return builder.inttoptr(builder.add(address, address.type(offset)), ir.PointerType(_CHUNK))


@primitive
def _gather(builder: Any, source: Any, target: Any) -> None:
    above, own, below = (builder.load(_chunk_at(builder, source, k * STRIP_BYTES), align=4) for k in (-1, 0, 1))
    rows = _CHUNK([STRIP_ROWS] * 8)
    rim = builder.or_(builder.lshr(above, rows), builder.shl(below, rows))
    builder.store(builder.or_(own, rim), _chunk_at(builder, target), align=4)


@primitive
def _scatter(builder: Any, source: Any, target: Any) -> Any:
    """Return four bits for each column. The lowest says that its top rows changed, the highest its bottom rows."""
    new = builder.and_(builder.load(_chunk_at(builder, source), align=4), _CHUNK([_OWN_ROWS << RIM] * 8))
    old, as_bytes = builder.load(_chunk_at(builder, target), align=4), ir.VectorType(ir.IntType(8), _CHUNK_BYTES)
    builder.store(new, _chunk_at(builder, target), align=4)
    differing = builder.icmp_unsigned("!=", builder.bitcast(new, as_bytes), builder.bitcast(old, as_bytes))
    return builder.zext(builder.bitcast(differing, ir.IntType(_CHUNK_BYTES)), source.type)


@subroutine
def step(field: Struct, generations: int) -> None:
    """Go on by four generations. Fewer are right only if all chunks that could change have been woken."""
    source, target, masks = field.scratch, field.other_scratch, 0
    end = source
    for panel in range(PANELS):
        strips, field.awake_strips[panel] = field.awake_strips[panel], 0
        field.stepped_strips |= strips
        while strips:
            place = panel * STRIPS + lowest_bit(strips)
            chunks, first = field.awake[place], _first_chunk(field, place) - 4 * RIM
            field.stepping[2 * masks], field.stepping[2 * masks + 1], field.awake[place] = place, chunks, 0
            field.stepped_chunks[panel] |= chunks
            chunks |= chunks << 1  # Gathering starts half a chunk early, so each run takes one more.
            while chunks:
                _gather(first + lowest_bit(chunks) * _CHUNK_BYTES, end)
                chunks, end = chunks & chunks - 1, end + _CHUNK_BYTES
            strips, masks = strips & strips - 1, masks + 1
    length = end - source
    field.work += length // _CHUNK_BYTES
    for _ in range(generations):
        call(field.sweep, source, target, length)
        source, target = target, source
    source += 4 * RIM
    for k in range(masks):
        source = _scatter_strip(field, field.stepping[2 * k], field.stepping[2 * k + 1], source)


@helper
def _scatter_strip(field: Struct, place: int, chunks: int, source: int) -> int:
    first, above, own, below = _first_chunk(field, place), 0, 0, 0
    while chunks:
        chunk = chunks & -chunks
        changes = _scatter(source, first + lowest_bit(chunks) * _CHUNK_BYTES)
        seen_by = ((chunk >> 1) | chunk if changes & 0xFFFF else 0) | ((chunk << 1) | chunk if changes >> 16 else 0)
        own |= seen_by
        above |= seen_by if changes & 0x11111111 else 0
        below |= seen_by if changes & 0x88888888 else 0
        source += _CHUNK_BYTES if chunks & (chunk << 1) else 2 * _CHUNK_BYTES
        chunks ^= chunk
    _wake_chunks(field, place - 1, above)
    _wake_chunks(field, place, own)
    _wake_chunks(field, place + 1, below)
    return source


@helper
def _first_chunk(field: Struct, place: int) -> int:
    """The address that the lowest bit of that mask stands for."""
    cells: int = field.cells
    return cells + place % STRIPS * STRIP_BYTES + (place // STRIPS * _PANEL_CHUNKS - 1) * _CHUNK_BYTES


@helper
def _wake_chunks(field: Struct, place: int, chunks: int) -> None:
    if chunks & ~_INNER_BITS:
        _mark(field, place - STRIPS * (chunks & 1), (chunks & 1) << _PANEL_CHUNKS)
        _mark(field, place + STRIPS * (chunks < 0), 2 * (chunks < 0))
    _mark(field, place, chunks & _INNER_BITS)


@helper
def _mark(field: Struct, place: int, chunks: int) -> None:
    field.awake[np.uint64(place)] |= chunks
    field.awake_strips[np.uint64(place // STRIPS)] |= int(chunks != 0) << (place % STRIPS)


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
                address = _first_chunk(field, place) + lowest_bit(chunks) * _CHUNK_BYTES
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
    while not _is_column_used(field, left, top, bottom):
        left += 1
    while not _is_column_used(field, right, top, bottom):
        right -= 1
    return left, top, right, bottom


@helper
def _rows_within(strip: int, top: int, bottom: int) -> int:
    first, last = max(top - strip * STRIP_ROWS, 0), min(bottom - strip * STRIP_ROWS, STRIP_ROWS - 1)
    return ((2 << last) - (1 << first)) << RIM


@helper
def _rows_used(field: int, strip: int, box: Corners) -> int:
    words, used = slots_at(field + strip * STRIP_BYTES), np.int32(0)
    for x in range(box[0], box[2] + 1):
        used = np.int32(used | words[x])
    return int(used) & _rows_within(strip, box[1], box[3])


@helper
def _is_column_used(field: int, x: int, top: int, bottom: int) -> bool:
    words, first, last = slots_at(field + 4 * x), top // STRIP_ROWS, bottom // STRIP_ROWS
    used = words[first * WIDTH] & _rows_within(first, top, bottom) | words[last * WIDTH] & _rows_within(
        last, top, bottom
    )
    for strip in range(first + 1, last):
        used |= words[strip * WIDTH]
    return bool(used)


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
        cells = slots_at(columns)[x]
        placed, rows, right = cells << (top % STRIP_ROWS), rows | cells, left + x if cells else right
        words[x] ^= (placed & _OWN_ROWS) << RIM
        words[x + WIDTH] ^= placed >> STRIP_ROWS << RIM
    wake(field, grown((left, top, right, top + highest_bit(rows)), RIM))
