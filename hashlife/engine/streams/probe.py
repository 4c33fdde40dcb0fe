"""The probe finds what the centre of a block does in one period, lane by lane.

It is compiled for each rule, straight to LLVM. Its arguments are:

    leaves, ids    the address of the leaves, and that of the block's four ids
    columns, rows  a bit for each of the block's that lies in the node; what lies outside is not known
    axis           a row of `AXES`
    found          the address of a word for the OCCUPIED lanes, and one for those on which each course is REFUTED
"""

from functools import reduce
from itertools import pairwise

from llvmlite import ir

from hashlife.engine.steppers.logic import next_cells
from hashlife.engine.streams.lanes import AXES, COURSES, PERIOD, SETS, STAYING
from hashlife.jit import machine
from hashlife.jit.circuit import I32, I64, LANES, ROWS, Builder, Circuit, Value, load, new_function, shuffle, splat
from hashlife.rules.life_like import LifeLike
from hashlife_rle.tree.quadtree import LEAF_SIDE

_VECTOR_ROWS = LANES
"""A vector has so many rows. Its lanes are never called that here, where a lane is a line of cells."""
_CENTRE = LEAF_SIDE // 2
"""The centre of a block begins at this row and column."""
_CENTRE_BITS = ((1 << LEAF_SIDE) - 1) << _CENTRE
_FIRST_ROWS = range(_CENTRE - PERIOD, _CENTRE + LEAF_SIDE + PERIOD, _VECTOR_ROWS)
"""Each vector begins at one of these rows. Together they are all that can reach the centre in a period."""
_COLUMNS_IN_REACH = ((1 << (LEAF_SIDE + 2 * PERIOD)) - 1) << (_CENTRE - PERIOD)
_LEAF_ROW_BYTES = 4
_HALF_VECTOR = ir.VectorType(I32, _VECTOR_ROWS // 2)

Strip = list[Value]
"""A strip is the rows of a block that can reach its centre, as one vector for each of `_FIRST_ROWS`."""


def compile_probe(rule: LifeLike) -> machine.Code:
    """Return the probe for a rule."""
    return machine.load(_emit, rule)


def _emit(rule: LifeLike) -> str:
    builder, (leaves, ids, columns, rows, axis, found) = new_function(6)
    circuit = Circuit(builder)
    start = _load_strip(builder, leaves, ids)

    def report(words: list[Value]) -> None:
        for position, word in enumerate(words):
            builder.store(word, builder.gep(builder.inttoptr(found, I64.as_pointer()), [I64(position)]))
        builder.ret_void()

    in_reach = builder.and_(_any_row(builder, start), I64(_COLUMNS_IN_REACH))
    with builder.if_then(builder.icmp_unsigned("==", in_reach, I64(0))):
        report([I64(0)] * SETS)

    cells = start
    occupied = _known(builder, start, columns, rows)
    for _ in range(PERIOD):
        above = _moved(builder, cells, 0, 1)
        below = _moved(builder, cells, 0, -1)
        cells = [next_cells(circuit, rule, lines, are_rows=True) for lines in zip(above, cells, below, strict=True)]
        columns = _narrowed(builder, columns)
        rows = _narrowed(builder, rows)
        occupied = list(map(builder.or_, occupied, _known(builder, cells, columns, rows)))

    for number, (east, south, a, b) in enumerate(AXES.tolist()):
        with builder.if_then(builder.icmp_unsigned("==", axis, I64(number))):
            sets = [occupied]
            for course in range(COURSES):
                direction = course - STAYING
                expected = _moved(builder, start, direction * east, direction * south)
                differences = list(map(builder.xor, cells, expected))
                sets.append(_known(builder, differences, columns, rows))
            report([_lanes_of(builder, strip, a, b) for strip in sets])
    builder.unreachable()
    return str(builder.module)


def _load_strip(builder: Builder, leaves: Value, ids: Value) -> Strip:
    """Load a block's strip. Each row is one of a western leaf and one of an eastern leaf, side by side."""

    def load_half(first_row: int, side: int) -> Value:
        """Load half a vector's rows of one leaf. A whole vector's might lie in two."""
        leaf = load(builder, I32, ids, I64(2 * (first_row // LEAF_SIDE) + side))
        leaf_start = builder.mul(leaf, I64(_LEAF_ROW_BYTES * LEAF_SIDE))
        offset = builder.add(leaf_start, I64(_LEAF_ROW_BYTES * (first_row % LEAF_SIDE)))
        return builder.load(builder.inttoptr(builder.add(leaves, offset), _HALF_VECTOR.as_pointer()), align=4)

    def load_side(first_row: int, side: int) -> Value:
        upper = load_half(first_row, side)
        lower = load_half(first_row + _VECTOR_ROWS // 2, side)
        return shuffle(builder, upper, lower, range(_VECTOR_ROWS))

    by_turns = [row + offset for row in range(_VECTOR_ROWS) for offset in (0, _VECTOR_ROWS)]
    strip = []
    for first_row in _FIRST_ROWS:
        halves = shuffle(builder, load_side(first_row, 0), load_side(first_row, 1), by_turns)
        strip.append(builder.bitcast(halves, ROWS))
    return strip


def _moved(builder: Builder, cells: Strip, east: int, south: int) -> Strip:
    """Move the cells by less than a vector's rows. Empty cells come in from outside."""
    empty = ROWS(None)
    # Each new vector is cut out of an old one and its neighbour.
    pairs = pairwise([empty, *cells] if south > 0 else [*cells, empty])
    first = -south % _VECTOR_ROWS
    moved = [shuffle(builder, upper, lower, range(first, first + _VECTOR_ROWS)) for upper, lower in pairs]
    shift = builder.shl if east > 0 else builder.lshr
    return [shift(vector, ROWS([abs(east)] * _VECTOR_ROWS)) for vector in moved]


def _narrowed(builder: Builder, lines: Value) -> Value:
    """Return the columns or rows that are known one generation later. The unknown comes one cell further in."""
    return builder.and_(builder.shl(lines, I64(1)), builder.lshr(lines, I64(1)))


def _known(builder: Builder, cells: Strip, columns: Value, rows: Value) -> Strip:
    """Return only the cells of the centre that are in these columns and rows."""
    columns = builder.and_(columns, I64(_CENTRE_BITS))
    rows = builder.and_(rows, I64(_CENTRE_BITS))
    known = []
    for vector, first_row in zip(cells, _FIRST_ROWS, strict=True):
        own_rows = builder.trunc(builder.lshr(rows, I64(first_row)), ir.IntType(_VECTOR_ROWS))
        is_row_known = builder.bitcast(own_rows, ir.VectorType(ir.IntType(1), _VECTOR_ROWS))
        in_columns = builder.and_(vector, splat(builder, ROWS, columns))
        known.append(builder.select(is_row_known, in_columns, ROWS(None)))
    return known


def _lanes_of(builder: Builder, cells: Strip, a: int, b: int) -> Value:
    """Return a bit for each lane of the centre that has one of these cells. None may lie outside the centre."""
    lane_of_corner = LEAF_SIDE - 1 if b < 0 else 0
    shifted = []
    for vector, first_row in zip(cells, _FIRST_ROWS, strict=True):
        if a:  # Each cell of a row is on the next lane.
            lanes = builder.lshr(vector, ROWS([_CENTRE] * _VECTOR_ROWS))
        else:  # A whole row is on one lane.
            lanes = builder.zext(builder.icmp_unsigned("!=", vector, ROWS(None)), ROWS)
        first_lanes = [lane_of_corner + b * (first_row + row - _CENTRE) for row in range(_VECTOR_ROWS)]
        # Rows outside the centre are empty, so any distance that is in range will do for them.
        shifted.append(builder.shl(lanes, ROWS([lane % LEAF_SIDE for lane in first_lanes])))
    return _any_row(builder, shifted)


def _any_row(builder: Builder, cells: Strip) -> Value:
    """Return the bits that are set in any row."""
    kind = ir.FunctionType(I64, [ROWS])
    gather = builder.module.declare_intrinsic(f"llvm.vector.reduce.or.v{_VECTOR_ROWS}i64", fnty=kind)
    return builder.call(gather, [reduce(builder.or_, cells)])
