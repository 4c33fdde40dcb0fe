"""These are the vector instructions for the field that numba does not find by itself, written as LLVM code."""

from llvmlite import ir

from hashlife.jit import primitive
from hashlife.jit.circuit import I32, I64, Builder, LlvmType, Value, shuffle, splat

WORD_BYTES = 4
CHUNK_COLUMNS = 8
CHUNK_BYTES = CHUNK_COLUMNS * WORD_BYTES
CHUNK = ir.VectorType(I32, CHUNK_COLUMNS)
SCANNED_COLUMNS = 16
"""`columns_with_cells` and `union_of_columns` look at this many words at once."""

# A chunk's *changes* are one byte. Its low four bits are for the west half of the columns, and its high four for the
# east half. Within each, there is a bit for each byte of the words, from north to south.
WEST_HALF = 0x0F
EAST_HALF = 0xF0
NORTH_QUARTER = 0x11
SOUTH_QUARTER = 0x88
ANY_CHANGE = 0xFF

_BYTE = ir.IntType(8)
_SCANNED = ir.VectorType(I32, SCANNED_COLUMNS)


def _load(builder: Builder, address: Value, vector: LlvmType) -> Value:
    return builder.load(builder.inttoptr(address, vector.as_pointer()), align=1)


def _store(builder: Builder, address: Value, chunk: Value) -> None:
    builder.store(chunk, builder.inttoptr(address, CHUNK.as_pointer()), align=WORD_BYTES)


def _in_every_lane(builder: Builder, vector: LlvmType, number: Value) -> Value:
    return splat(builder, vector, builder.trunc(number, vector.element))


def _nonzero_lanes(builder: Builder, vector: Value) -> Value:
    """Emit a 64-bit integer with a bit for each lane that is not 0."""
    flags = builder.icmp_unsigned("!=", vector, vector.type(None))
    return builder.zext(builder.bitcast(flags, ir.IntType(vector.type.count)), I64)


@primitive
def store_chunk(builder: Builder, source: Value, target: Value, rows: Value) -> Value:
    """Copy those rows of a chunk from one address to another, and clear the others. Return its changes in a byte."""
    new = builder.and_(_load(builder, source, CHUNK), _in_every_lane(builder, CHUNK, rows))
    old = _load(builder, target, CHUNK)
    _store(builder, target, new)
    # Fold neighbouring words together, and then neighbouring pairs, so that each word has the changes of its half.
    differing = builder.xor(new, old)
    for partners in ([1, 0, 3, 2, 5, 4, 7, 6], [2, 3, 0, 1, 6, 7, 4, 5]):
        differing = builder.or_(differing, shuffle(builder, differing, differing, partners))
    differing_bytes = _nonzero_lanes(builder, builder.bitcast(differing, ir.VectorType(_BYTE, CHUNK_BYTES)))
    # Words 3 and 4 lie on either side of the middle, so their eight bytes tell of both halves.
    return builder.lshr(differing_bytes, I64(3 * WORD_BYTES))


@primitive
def chunks_with_changes(builder: Builder, address: Value, wanted: Value) -> Value:
    """Given the address of the changes of 64 chunks, return a bit for each chunk that has any of those wanted."""
    vector = ir.VectorType(_BYTE, 64)
    found = builder.and_(_load(builder, address, vector), _in_every_lane(builder, vector, wanted))
    return _nonzero_lanes(builder, found)


@primitive
def list_eight(builder: Builder, address: Value, first: Value, offsets: Value) -> None:
    """Store eight numbers of 32 bits at an address: `first` plus each of the eight bytes of `offsets`."""
    widened = builder.zext(builder.bitcast(offsets, ir.VectorType(_BYTE, 8)), CHUNK)
    _store(builder, address, builder.add(widened, _in_every_lane(builder, CHUNK, first)))


@primitive
def columns_with_cells(builder: Builder, address: Value, rows: Value) -> Value:
    """Return a bit for each of the 16 words at an address that has a cell in those rows."""
    cells = builder.and_(_load(builder, address, _SCANNED), _in_every_lane(builder, _SCANNED, rows))
    return _nonzero_lanes(builder, cells)


@primitive
def union_of_columns(builder: Builder, address: Value, count: Value) -> Value:
    """Return the union of that many words at an address, but of no more than 16."""
    positions = _SCANNED(list(range(SCANNED_COLUMNS)))
    is_wanted = builder.icmp_signed("<", positions, _in_every_lane(builder, _SCANNED, count))
    words = builder.select(is_wanted, _load(builder, address, _SCANNED), _SCANNED(None))
    union = builder.module.declare_intrinsic("llvm.vector.reduce.or.v16i32", fnty=ir.FunctionType(I32, [_SCANNED]))
    return builder.zext(builder.call(union, [words]), I64)
