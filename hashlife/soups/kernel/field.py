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
from hashlife.jit.circuit import I32, splat
from hashlife.jit.intrinsics import Struct, address_of, bit_count, call, highest_bit, lowest_bit, slots_at, words_at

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
_LAST_BIT = -1 << 63
_OWN_ROWS = (1 << STRIP_ROWS) - 1
_INNER_BITS = ((1 << _PANEL_CHUNKS) - 1) << 1
CHUNK, _RUN = ir.VectorType(I32, 8), ir.VectorType(I32, 16)

FIELD = np.dtype(
    [
        *((address, "i8") for address in ("cells", "scratch", "listed", "sweep", "sweep_once", "sweep_small")),
        ("work", "i8"),  # Chunks stepped.
        ("awake", "i8", (PANELS * STRIPS,)),
        ("awake_strips", "i8", (PANELS,)),  # They may include strips that sleep, unless all do.
        ("stepped_strips", "i8"),
        ("stepped_chunks", "i8", (PANELS,)),
    ]
)
_NEXT_CHUNK = (CHUNK_BYTES << 32) + 1
"""A listed chunk is its offset in the field, half a chunk early, and in the low half its place and bit in `awake`."""


def _words_at(builder: Any, address: Any, vector: Any) -> Any:
    return builder.load(builder.inttoptr(address, ir.PointerType(vector)), align=4)


@primitive
def _scatter(builder: Any, source: Any, target: Any) -> Any:
    """Return four bits for each column. The lowest says that its top rows changed, the highest its bottom rows."""
    new = builder.and_(_words_at(builder, source, CHUNK), CHUNK([_OWN_ROWS << RIM] * 8))
    old, as_bytes = _words_at(builder, target, CHUNK), ir.VectorType(ir.IntType(8), CHUNK_BYTES)
    builder.store(new, builder.inttoptr(target, ir.PointerType(CHUNK)), align=4)
    differing = builder.icmp_unsigned("!=", builder.bitcast(new, as_bytes), builder.bitcast(old, as_bytes))
    return builder.zext(builder.bitcast(differing, ir.IntType(CHUNK_BYTES)), source.type)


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

    The loops are flat and have no branches, since those of a strip's few chunks would mostly be guessed wrong.
    """
    count = _list_awake(field)
    call(sweep, field.cells, field.listed, (count + 1) >> 1, field.scratch)
    field.work += count
    listed, cells, scratch, any_woken = words_at(field.listed), field.cells, field.scratch, 0
    awake = words_at(address_of(field.awake))
    for k in range(1, count):
        entry, source = listed[k], scratch + k * CHUNK_BYTES
        is_whole = -int(entry - listed[k - 1] == _NEXT_CHUNK)  # The first of a run is only the rim of the next.
        changes = _scatter(source, source + ((cells + (entry >> 32) - 4 * RIM - source) & is_whole)) & is_whole
        place, shift = (entry >> 6) & 0xFF, (entry - 2) & 63
        awake[place - 1] |= _seen_by(changes & 0x11111111) << shift
        awake[place] |= _seen_by(changes) << shift
        awake[place + 1] |= _seen_by(changes & 0x88888888) << shift
        any_woken |= _seen_by(changes) << shift
    if any_woken & ~_INNER_BITS:
        _spill(field)
    for panel in range(0 if any_woken else PANELS):
        field.awake_strips[panel] = 0


@helper
def _list_awake(field: Struct) -> int:
    listed, count = words_at(field.listed), 0
    for panel in range(PANELS):
        strips, stepped, all_chunks = field.awake_strips[panel], 0, 0
        while strips:
            strip = lowest_bit(strips)
            place = panel * STRIPS + strip
            chunks, field.awake[np.uint64(place)] = field.awake[np.uint64(place)], 0
            stepped, all_chunks = stepped | (int(chunks != 0) << strip), all_chunks | chunks
            chunks |= chunks << 1  # Each run takes one more, as it starts half a chunk early.
            first, end = ((_first_chunk(place) - 4 * RIM) << 32) + (place << 6), count + bit_count(chunks)
            while True:
                for k in range(8):
                    listed[count + k] = first + lowest_bit(chunks | _LAST_BIT) * _NEXT_CHUNK
                    chunks &= chunks - 1
                count += 8
                if not chunks:
                    break
            strips, count = strips & (strips - 1), end
        field.awake_strips[panel] = stepped | (stepped << 1) | (stepped >> 1)
        field.stepped_strips |= stepped
        field.stepped_chunks[panel] |= all_chunks
    listed[count] = listed[0]  # The sweep takes two at a time.
    return count


@helper
def _seen_by(changes: int) -> int:
    """Three bits: for the chunk before, this one and the one after."""
    return (3 * int((changes & 0xFFFF) != 0)) | (6 * int((changes >> 16) != 0))


@helper
def _first_chunk(place: int) -> int:
    """The offset that the lowest bit of that mask stands for."""
    return (place & (STRIPS - 1)) * STRIP_BYTES + ((place >> 6) * _PANEL_CHUNKS - 1) * CHUNK_BYTES


@subroutine
def _spill(field: Struct) -> None:
    for place in range(PANELS * STRIPS):
        chunks = field.awake[place]
        if chunks & ~_INNER_BITS:
            field.awake[place] &= _INNER_BITS
            _mark(field, place - STRIPS * (chunks & 1), (chunks & 1) << _PANEL_CHUNKS)
            _mark(field, place + STRIPS * (chunks < 0), 2 * (chunks < 0))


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
                address = field.cells + _first_chunk(place) + lowest_bit(chunks) * CHUNK_BYTES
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
