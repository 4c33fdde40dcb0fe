"""Read and write the field's cells by their coordinates. `field.py` says how they are laid out."""

from hashlife.jit import helper, subroutine
from hashlife.jit.arrays import Pointer
from hashlife.jit.bits import highest_bit, low_bits, lowest_bit
from hashlife.jit.intrinsics import slots_at
from hashlife.soups.kernel.corners import NOWHERE, Corners, grown
from hashlife.soups.kernel.field import OWN_ROWS, RIM, STRIP_BYTES, STRIP_ROWS, WIDTH, Field, bits_between, wake
from hashlife.soups.kernel.vectors import SCANNED_COLUMNS, WORD_BYTES, columns_with_cells, union_of_columns

SMALL_SIDE = 32
"""A soup or a ship is handled as a *small field*: this many words, each a column of as many cells, from bit 0 down."""
SMALL_FIELD_BYTES = SMALL_SIDE * WORD_BYTES


@helper
def _address_of_word(cells: int, strip: int, x: int) -> int:
    return cells + strip * STRIP_BYTES + x * WORD_BYTES


@helper
def strip_words(cells: int, strip: int) -> Pointer:
    """Return the words of one strip of the cells at that address, to be indexed by x."""
    return slots_at(_address_of_word(cells, strip, 0))


@helper
def row_of(strip: int, bit: int) -> int:
    """Return the y of a bit in one of a strip's words."""
    return strip * STRIP_ROWS + bit - RIM


@subroutine
def bounds(cells: int, box: Corners) -> Corners:
    """Return the smallest box around the live cells within a box, or `NOWHERE`. `cells` is the address of a field's."""
    left, top, right, bottom = box
    first_strip = top // STRIP_ROWS - 1
    last_strip = bottom // STRIP_ROWS + 1

    rows = 0
    while not rows:
        first_strip += 1
        if first_strip >= last_strip:
            return NOWHERE
        rows = _rows_used(cells, first_strip, box)
    top = row_of(first_strip, lowest_bit(rows))

    rows = 0
    while not rows:
        last_strip -= 1
        rows = _rows_used(cells, last_strip, box)
    bottom = row_of(last_strip, highest_bit(rows))

    # A scan may reach past the far side of the box, but it finds a cell within the box first.
    columns = _columns_used(cells, left, top, bottom)
    while not columns:
        left += SCANNED_COLUMNS
        columns = _columns_used(cells, left, top, bottom)
    left += lowest_bit(columns)

    scan_start = right + 1 - SCANNED_COLUMNS
    columns = _columns_used(cells, scan_start, top, bottom)
    while not columns:
        scan_start -= SCANNED_COLUMNS
        columns = _columns_used(cells, scan_start, top, bottom)
    return left, top, scan_start + highest_bit(columns), bottom


@helper
def _rows_within(strip: int, top: int, bottom: int) -> int:
    """Return a mask of the bits of a strip's words that lie from the row `top` to the row `bottom`."""
    first = max(top - strip * STRIP_ROWS, 0)
    last = min(bottom - strip * STRIP_ROWS, STRIP_ROWS - 1)
    return bits_between(first, last) << RIM


@helper
def _rows_used(cells: int, strip: int, box: Corners) -> int:
    """Return a mask of the bits of a strip's words that have a live cell within the box."""
    left, top, right, bottom = box
    used = 0
    for x in range(left, right + 1, SCANNED_COLUMNS):
        used |= union_of_columns(_address_of_word(cells, strip, x), right + 1 - x)
    return used & _rows_within(strip, top, bottom)


@helper
def _columns_used(cells: int, left: int, top: int, bottom: int) -> int:
    """Return a bit for each of the 16 columns from `left` on that has a live cell between those rows."""
    used = 0
    for strip in range(top // STRIP_ROWS, bottom // STRIP_ROWS + 1):
        used |= columns_with_cells(_address_of_word(cells, strip, left), _rows_within(strip, top, bottom))
    return used


@helper
def read_column(field: Field, x: int, top: int, bottom: int) -> int:
    """Return a column's cells between two rows as bits, with the top in bit 0. They must fit in one strip's height."""
    words = strip_words(field.cells, top // STRIP_ROWS)
    upper = words[x] >> RIM
    lower = words[x + WIDTH] >> RIM
    both_strips = upper | (lower << STRIP_ROWS)
    return (both_strips >> (top % STRIP_ROWS)) & low_bits(bottom - top + 1)


@subroutine
def toggle(field: Field, small_field: int, left: int, top: int) -> None:
    """Flip the cells of the small field at that address, placed with its corner at (left, top), and wake around them.

    They must lie within two strips.
    """
    words = slots_at(_address_of_word(field.cells, top // STRIP_ROWS, left))
    rows = 1  # This gives even an empty small field a highest row.
    right = left
    for x in range(SMALL_SIDE):
        column = slots_at(small_field)[x] & low_bits(SMALL_SIDE)
        if column:
            rows |= column
            right = left + x
        both_strips = column << (top % STRIP_ROWS)
        words[x] ^= (both_strips << RIM) & OWN_ROWS
        words[x + WIDTH] ^= (both_strips >> STRIP_ROWS) << RIM
    wake(field, grown((left, top, right, top + highest_bit(rows)), RIM))
