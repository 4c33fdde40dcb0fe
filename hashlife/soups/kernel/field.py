"""The field is a fixed square of cells, on which a soup is stepped directly, and only where it changes.

The field is cut into *strips* of 24 rows. A 32-bit word holds one column of a strip in its bits 4 to 27. That leaves
room for a *rim* of four rows from the strips above and below, which is what four generations need. Eight words side by
side make a *chunk*, and chunks are numbered in reading order.

A chunk is *awake* if it may change. To step, the chunks that are awake are listed, a sweep from `sweep.py` steps them
as one long row, and the results are stored back. A chunk that has changed wakes those that can see the change. So a
chunk that sleeps would be the same after four more generations: still lifes and blinkers cost nothing.

Which chunks are awake is kept in masks of 64 bits. One mask covers 62 chunks of a strip, so the field is three *panels*
wide. A mask's bits 1 to 62 stand for its own chunks, and its outer two for the nearest chunks of the next panels.
"""

from typing import Annotated

import numpy as np

from hashlife.jit import helper, subroutine
from hashlife.jit.arrays import IntArray
from hashlife.jit.bits import bit_at, bit_count, highest_bit, lowest_bit, without_lowest_bit
from hashlife.jit.branchless import one_if, select, unsigned_index
from hashlife.jit.intrinsics import address_of, bytes_at, call, slots_at, words_at
from hashlife.jit.structs import Inline, Struct
from hashlife.soups.kernel.corners import FAR, NOWHERE, Corners
from hashlife.soups.kernel.vectors import (
    ANY_CHANGE,
    CHUNK_BYTES,
    CHUNK_COLUMNS,
    EAST_HALF,
    NORTH_QUARTER,
    SOUTH_QUARTER,
    WEST_HALF,
    WORD_BYTES,
    chunks_with_changes,
    list_eight,
    store_chunk,
)

RIM = 4
"""A step is this many generations. Most ash has a period that divides it, and so sleeps."""
STRIP_ROWS = 32 - 2 * RIM
OWN_ROWS = ((1 << STRIP_ROWS) - 1) << RIM
"""These bits of a word hold its strip's own cells."""

_STRIPS = 64
"""One word has a bit for each strip."""
_PANELS = 3
"""This makes the field about square. A soup that leaves it nearly always grows for ever."""
_PANEL_CHUNKS = 62
_OWN_CHUNKS = ((1 << _PANEL_CHUNKS) - 1) << 1
_MASKS = _PANELS * _STRIPS
"""Masks are numbered `panel * _STRIPS + strip`."""

WIDTH = CHUNK_COLUMNS * _PANEL_CHUNKS * _PANELS
HEIGHT = STRIP_ROWS * _STRIPS
STRIP_BYTES = WORD_BYTES * WIDTH
FIELD_BYTES = STRIP_BYTES * _STRIPS
SCRATCH_BYTES = FIELD_BYTES + FIELD_BYTES // 16
"""Each run of chunks is listed with one more, so the list can be a little longer than the field."""

_CORNER_CHUNK = 0
"""No soup ever comes near this chunk, so results that are not wanted are stored there."""
_QUIET_CHUNK = _PANELS * _PANEL_CHUNKS + _PANEL_CHUNKS
"""This chunk has strips above and below it, so a sweep can safely read it."""


class Field(Struct):
    """This is a field, with the addresses of its memory and of the code that steps its rule."""

    cells: int
    scratch: int
    """A sweep writes its results here, in the order of the list."""
    listed: int
    """This lists the numbers of the chunks to step, in 32 bits each."""
    sweep: int
    """This steps listed chunks by `RIM` generations."""
    sweep_once: int
    """This steps listed chunks by one generation."""
    sweep_small: int
    """This steps a small field, as `ships.py` has them, by one generation."""
    work: int
    """This counts the chunks that have been stepped."""
    awake: Annotated[IntArray[np.int64], Inline(np.int64, _MASKS)]
    """These are the masks."""
    awake_strips: Annotated[IntArray[np.int64], Inline(np.int64, _PANELS)]
    """For each panel, this has a bit for each strip whose mask is not 0."""
    stepped_strips: int
    """This has a bit for each strip that has been stepped since `take_stepped_box`."""
    stepped_chunks: Annotated[IntArray[np.int64], Inline(np.int64, _PANELS)]
    """For each panel, this is the union of the masks that have been stepped since `take_stepped_box`."""
    listed_mask_numbers: Annotated[IntArray[np.int64], Inline(np.int64, _MASKS)]
    """These masks were not 0 when the present step began."""
    listed_masks: Annotated[IntArray[np.int64], Inline(np.int64, _MASKS)]
    """This is what each of those masks then held."""
    changes: Annotated[IntArray[np.uint8], Inline(np.uint8, FIELD_BYTES // CHUNK_BYTES + 2)]
    """This says where each chunk changed when it was last stepped. It has a spare byte at either end."""


def _places_of_bits(byte: int) -> int:
    """Return the positions of a byte's set bits, lowest first, as the bytes of a word."""
    return int.from_bytes(bytes(position for position in range(8) if byte & (1 << position)), "little")


_PLACES_OF_BITS = np.array([_places_of_bits(byte) for byte in range(256)], np.int64)


@subroutine
def step(field: Field, sweep: int) -> None:
    """Step the chunks that are awake with `field.sweep` or `field.sweep_once`, and wake those for the next step.

    That is right only if every chunk that could change is awake. Each stage is one flat loop over all the chunks,
    since the branches of a loop over one strip's few chunks would mostly be guessed wrong.
    """
    chunk_count, mask_count = _list_awake(field)
    # The sweep takes chunks in pairs. It reads each from half a chunk further left, so that it has the rim too.
    call(sweep, field.cells - RIM * WORD_BYTES, field.listed, (chunk_count + 1) >> 1, field.scratch)
    field.work += chunk_count

    listed = slots_at(field.listed)
    cells = field.cells
    results = field.scratch
    changes = address_of(field.changes) + 1
    for index in range(1, chunk_count):
        # A result belongs to the chunk that was listed before it, and is right only if the two are neighbours.
        chunk = select(listed[index] - listed[index - 1] == 1, listed[index - 1], _CORNER_CHUNK)
        bytes_at(changes)[chunk] = store_chunk(results + index * CHUNK_BYTES, cells + chunk * CHUNK_BYTES, OWN_ROWS)

    for index in range(mask_count):
        number = field.listed_mask_numbers[index]
        stepped = field.listed_masks[index]
        own_changes = changes + _first_chunk(number)
        _wake_near_changes(field, number - 1, own_changes, stepped, NORTH_QUARTER)
        _wake_near_changes(field, number, own_changes, stepped, ANY_CHANGE)
        _wake_near_changes(field, number + 1, own_changes, stepped, SOUTH_QUARTER)


@helper
def _list_awake(field: Field) -> tuple[int, int]:
    """List the chunks that are awake and their masks, and put all to sleep. Return how many there are of each."""
    chunk_count = 0
    mask_count = 0
    for panel in range(_PANELS):
        strips = field.awake_strips[panel]
        field.awake_strips[panel] = 0
        field.stepped_strips |= strips
        while strips:
            number = panel * _STRIPS + lowest_bit(strips)
            strips = without_lowest_bit(strips)
            chunks = field.awake[unsigned_index(number)]
            field.awake[unsigned_index(number)] = 0
            field.stepped_chunks[panel] |= chunks
            field.listed_mask_numbers[unsigned_index(mask_count)] = number
            field.listed_masks[unsigned_index(mask_count)] = chunks
            mask_count += 1
            # A run of chunks needs the next one too, since each is read from half a chunk further left.
            chunk_count = _list_chunks(field, chunk_count, _first_chunk(number), chunks | (chunks << 1))
    list_eight(field.listed + chunk_count * WORD_BYTES, _QUIET_CHUNK, 0)  # A sweep reads on past the end of the list.
    return chunk_count, mask_count


@helper
def _list_chunks(field: Field, count: int, first_chunk: int, chunks: int) -> int:
    """Add the chunks of a mask to the `count` that are listed, eight bits at a time. Return the new count."""
    while chunks:
        start = min(lowest_bit(chunks), 64 - 8)
        eight = (chunks >> start) & 0xFF
        list_eight(field.listed + count * WORD_BYTES, first_chunk + start, _PLACES_OF_BITS[unsigned_index(eight)])
        count += bit_count(eight)
        chunks ^= eight << start
    return count


@helper
def _panel_of(mask_number: int) -> int:
    return mask_number >> 6


@helper
def _strip_of(mask_number: int) -> int:
    return mask_number & (_STRIPS - 1)


@helper
def _first_chunk(mask_number: int) -> int:
    """Return the number of the chunk that bit 0 of a mask stands for."""
    return (_strip_of(mask_number) * _PANELS + _panel_of(mask_number)) * _PANEL_CHUNKS - 1


@helper
def _wake_near_changes(field: Field, mask_number: int, changes: int, stepped: int, rows: int) -> None:
    """Wake those chunks of a mask that can see a change in certain rows of the chunks that were `stepped`.

    `changes` is the address of the changes of those chunks, which lie in the same strip or the next.
    """
    in_west_half = chunks_with_changes(changes, rows & WEST_HALF) & stepped
    in_east_half = chunks_with_changes(changes, rows & EAST_HALF) & stepped
    chunks = in_west_half | (in_west_half >> 1) | in_east_half | (in_east_half << 1)
    if chunks & ~_OWN_CHUNKS:
        spills_west = bit_at(chunks, 0)
        spills_east = bit_at(chunks, 63)
        _wake_chunks(field, mask_number - spills_west * _STRIPS, spills_west << _PANEL_CHUNKS)
        _wake_chunks(field, mask_number + spills_east * _STRIPS, spills_east << 1)
    _wake_chunks(field, mask_number, chunks & _OWN_CHUNKS)


@helper
def _wake_chunks(field: Field, mask_number: int, chunks: int) -> None:
    """Add some of a mask's own chunks to it. There may be none."""
    field.awake[unsigned_index(mask_number)] |= chunks
    field.awake_strips[unsigned_index(_panel_of(mask_number))] |= one_if(chunks) << _strip_of(mask_number)


@subroutine
def wake(field: Field, box: Corners) -> None:
    """Wake every chunk that has a cell of the box."""
    left, top, right, bottom = box
    for panel in range(_PANELS):
        first = max(left // CHUNK_COLUMNS - panel * _PANEL_CHUNKS, 0)
        last = min(right // CHUNK_COLUMNS - panel * _PANEL_CHUNKS, _PANEL_CHUNKS - 1)
        if first <= last:
            chunks = bits_between(first + 1, last + 1)
            for strip in range(top // STRIP_ROWS, bottom // STRIP_ROWS + 1):
                _wake_chunks(field, panel * _STRIPS + strip, chunks)


@helper
def bits_between(lowest: int, highest: int) -> int:
    """Return a mask of the bits from one position to another, including both."""
    return (2 << highest) - (1 << lowest)


@helper
def take_stepped_box(field: Field) -> Corners:
    """Return a box that holds all the chunks that have been stepped since the last call."""
    left = FAR
    right = -FAR
    for panel in range(_PANELS):
        chunks = field.stepped_chunks[panel]
        field.stepped_chunks[panel] = 0
        if chunks:
            first = panel * _PANEL_CHUNKS + lowest_bit(chunks) - 1
            last = panel * _PANEL_CHUNKS + highest_bit(chunks) - 1
            left = min(left, first * CHUNK_COLUMNS)
            right = (last + 1) * CHUNK_COLUMNS - 1
    strips = field.stepped_strips
    field.stepped_strips = 0
    if not strips:
        return NOWHERE
    return left, lowest_bit(strips) * STRIP_ROWS, right, (highest_bit(strips) + 1) * STRIP_ROWS - 1


@helper
def is_asleep(field: Field) -> bool:
    """Return whether no chunk is awake, which after a step means that the step changed nothing."""
    strips = 0
    for panel in range(_PANELS):
        strips |= field.awake_strips[panel]
    return strips == 0


@subroutine
def put_to_sleep(field: Field) -> None:
    """Put every chunk to sleep."""
    for panel in range(_PANELS):
        strips = field.awake_strips[panel]
        field.awake_strips[panel] = 0
        while strips:
            field.awake[panel * _STRIPS + lowest_bit(strips)] = 0
            strips = without_lowest_bit(strips)


@subroutine
def signature(field: Field) -> int:
    """Return a hash of the places and the cells of the chunks that are awake. It is 0 if there are none."""
    mixed = 0
    for panel in range(_PANELS):
        strips = field.awake_strips[panel]
        while strips:
            number = panel * _STRIPS + lowest_bit(strips)
            strips = without_lowest_bit(strips)
            chunks = field.awake[number]
            while chunks:
                address = field.cells + (_first_chunk(number) + lowest_bit(chunks)) * CHUNK_BYTES
                chunks = without_lowest_bit(chunks)
                # The factors are arbitrary odd numbers.
                words = words_at(address)
                mixed += address + words[0] * 0x5851F42D + words[1] * 0x14057B7F + words[2] * 0x4C957F2D + words[3]
                mixed = (mixed ^ (mixed >> 29)) * 0x1E3779B97F4A7C15
    return mixed
