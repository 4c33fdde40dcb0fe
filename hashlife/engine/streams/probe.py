"""What the centre of a block does in one period, lane by lane. It is compiled for each rule, straight to LLVM.

Its arguments are:

    leaves, ids    the address of the leaves, and that of the block's four ids
    columns, rows  a bit for each of the block's that lies in the node; what lies outside is not known
    axis           a row of `AXES`
    found          the address of a word for the OCCUPIED lanes, and one for those on which each course is REFUTED
"""

from functools import reduce

from llvmlite import ir

from hashlife.engine.steppers.logic import next_cells
from hashlife.engine.streams.lanes import AXES, COURSES, PERIOD
from hashlife.jit import machine
from hashlife.jit.circuit import I32, I64, LANES, ROWS, Circuit, Value, load, new_function, shuffle, splat
from hashlife.rules.life_like import LifeLike
from hashlife_rle.tree.quadtree import LEAF_SIDE

_CENTRE = 16
"""Its first row and column."""
_FIRSTS = range(_CENTRE - PERIOD, _CENTRE + LEAF_SIDE + PERIOD, LANES)
"""The first row of each vector. Together they are all that can reach the centre."""
_CENTRE_BITS = ((1 << LEAF_SIDE) - 1) << _CENTRE
_HALF = ir.VectorType(I32, LANES // 2)

Cells = list[Value]


def compile_probe(rule: LifeLike) -> machine.Code:
    return machine.load(_emit, rule)


def _emit(rule: LifeLike) -> str:
    builder, (leaves, ids, columns, rows, axis, found) = new_function(6)
    circuit, start = Circuit(builder), _load_rows(builder, leaves, ids)

    def report(words: list[Value]) -> None:
        for k, word in enumerate(words):
            builder.store(word, builder.gep(builder.inttoptr(found, I64.as_pointer()), [I64(k)]))
        builder.ret_void()

    in_reach = I64(((1 << (LEAF_SIDE + 2 * PERIOD)) - 1) << _FIRSTS[0])
    is_empty = builder.icmp_unsigned("==", builder.and_(_any(builder, start), in_reach), I64(0))
    with builder.if_then(is_empty):
        report([I64(0)] * (1 + COURSES))

    cells, occupied = start, _known(builder, start, columns, rows)
    for _ in range(PERIOD):
        above, below = _moved(builder, cells, 0, 1), _moved(builder, cells, 0, -1)
        cells = [next_cells(circuit, rule, lines, are_rows=True) for lines in zip(above, cells, below, strict=True)]
        columns, rows = (_narrowed(builder, bits) for bits in (columns, rows))
        occupied = list(map(builder.or_, occupied, _known(builder, cells, columns, rows)))

    for number, (dx, dy, a, b) in enumerate(AXES.tolist()):
        with builder.if_then(builder.icmp_unsigned("==", axis, I64(number))):
            wrong = (map(builder.xor, cells, _moved(builder, start, k * dx, k * dy)) for k in (-1, 0, 1))
            sets = [occupied, *(_known(builder, list(each), columns, rows) for each in wrong)]
            report([_lanes_of(builder, each, a, b) for each in sets])
    builder.unreachable()
    return str(builder.module)


def _load_rows(builder: Value, leaves: Value, ids: Value) -> Cells:
    def half(first: int, side: int) -> Value:
        leaf = load(builder, I32, ids, I64(2 * (first // LEAF_SIDE) + side))
        address = builder.add(leaves, builder.add(builder.mul(leaf, I64(4 * LEAF_SIDE)), I64(4 * (first % LEAF_SIDE))))
        return builder.load(builder.inttoptr(address, _HALF.as_pointer()), align=4)

    def vector(first: int) -> Value:
        west, east = (shuffle(builder, half(first, k), half(first + LANES // 2, k), range(LANES)) for k in range(2))
        return builder.bitcast(shuffle(builder, west, east, [k + j for k in range(LANES) for j in (0, LANES)]), ROWS)

    return [vector(first) for first in _FIRSTS]


def _moved(builder: Value, cells: Cells, east: int, south: int) -> Cells:
    padded = [ROWS(None), *cells, ROWS(None)]
    pairs = zip(padded[south <= 0 :], padded[1 + (south <= 0) :][: len(cells)], strict=False)
    moved = [shuffle(builder, *pair, range(-south % LANES, -south % LANES + LANES)) for pair in pairs]
    return [(builder.shl if east > 0 else builder.lshr)(vector, ROWS([abs(east)] * LANES)) for vector in moved]


def _narrowed(builder: Value, bits: Value) -> Value:
    """Each generation, the unknown comes one cell further in."""
    return builder.and_(builder.shl(bits, I64(1)), builder.lshr(bits, I64(1)))


def _known(builder: Value, cells: Cells, columns: Value, rows: Value) -> Cells:
    """Those of the centre, in these columns and rows."""
    columns, rows = (builder.and_(bits, I64(_CENTRE_BITS)) for bits in (columns, rows))

    def known(vector: Value, first: int) -> Value:
        chosen = builder.trunc(builder.lshr(rows, I64(first)), ir.IntType(LANES))
        kept = builder.and_(vector, splat(builder, ROWS, columns))
        return builder.select(builder.bitcast(chosen, ir.VectorType(ir.IntType(1), LANES)), kept, ROWS(None))

    return list(map(known, cells, _FIRSTS))


def _lanes_of(builder: Value, cells: Cells, a: int, b: int) -> Value:
    def lanes(vector: Value, first: int) -> Value:
        if a:
            vector = builder.lshr(vector, ROWS([_CENTRE] * LANES))
        else:
            vector = builder.zext(builder.icmp_unsigned("!=", vector, ROWS(None)), ROWS)
        offsets = [b * (first + k - _CENTRE) + (LEAF_SIDE - 1) * (b < 0) for k in range(LANES)]
        return builder.shl(vector, ROWS([offset % LEAF_SIDE for offset in offsets]))  # Rows out of range are empty.

    return _any(builder, list(map(lanes, cells, _FIRSTS)))


def _any(builder: Value, cells: Cells) -> Value:
    """A bit for each column with cells."""
    gather = builder.module.declare_intrinsic(f"llvm.vector.reduce.or.v{LANES}i64", fnty=ir.FunctionType(I64, [ROWS]))
    return builder.call(gather, [reduce(builder.or_, cells)])
