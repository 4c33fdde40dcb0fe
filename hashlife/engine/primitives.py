"""What kernels need and numba lacks: records at raw addresses, prefetching and vector comparison.

Tables are reached by address because there are two for every height, and any number of heights.
Every integer here is signed, since numba turns a mix of signed and unsigned into a float.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from hashlife.engine.logic import splat
from hashlife.jit import helper, primitive, view_as

Record = Any
Array = Any

NODE = np.dtype(
    {
        # `north` and `south` overlay two quarters each, so that a key is compared in two words.
        "names": ["nw", "ne", "sw", "se", "result", "north", "south"],
        "formats": ["i4", "i4", "i4", "i4", "i4", "i8", "i8"],
        "offsets": [0, 4, 8, 12, 16, 0, 8],
    }
)
NODE_BYTES = NODE.itemsize
RESULT_OFFSET = 16
LEAF_WORDS = 16
LEAF_BYTES = 8 * LEAF_WORDS
BUCKET_SLOTS = 16
BUCKET_BYTES = 4 * BUCKET_SLOTS

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_BYTES = ir.IntType(8).as_pointer()
_BUCKET = ir.VectorType(_I32, BUCKET_SLOTS)

node_at = view_as(NODE)
words_at = view_as(np.dtype(np.int64))
slots_at = view_as(np.dtype(np.int32))
bytes_at = view_as(np.dtype(np.uint8))


@helper
def address_of(array: Array) -> int:
    return int(np.int64(array.ctypes.data))


@primitive
def prefetch(builder: Any, address: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [_BYTES, _I32, _I32, _I32])
    function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
    for_reading, into_every_cache, as_data = _I32(0), _I32(3), _I32(1)
    builder.call(function, [builder.inttoptr(address, _BYTES), for_reading, into_every_cache, as_data])


def _in_every_slot(builder: Any, value: Any) -> Any:
    return splat(builder, _BUCKET, builder.trunc(value, _I32))


def _untagged_slots(builder: Any, bucket: Any, tag: Any) -> Any:
    return builder.xor(
        builder.load(builder.inttoptr(bucket, _BUCKET.as_pointer()), align=4), _in_every_slot(builder, tag)
    )


@primitive
def matching_slots(builder: Any, bucket: Any, tag: Any, ignored_bits: Any) -> Any:
    """A bit for each slot of the bucket that equals `tag` apart from the low `ignored_bits` mask."""
    matches = builder.icmp_unsigned("<=", _untagged_slots(builder, bucket, tag), _in_every_slot(builder, ignored_bits))
    return builder.zext(builder.bitcast(matches, ir.IntType(BUCKET_SLOTS)), _I64)


@primitive
def least_slot(builder: Any, bucket: Any, tag: Any) -> Any:
    """The least of the bucket's slots after an exclusive or with `tag`, which clears the top of those that match."""
    least = builder.module.declare_intrinsic("llvm.vector.reduce.umin.v16i32", fnty=ir.FunctionType(_I32, [_BUCKET]))
    return builder.zext(builder.call(least, [_untagged_slots(builder, bucket, tag)]), _I64)


@primitive
def lowest_bit(builder: Any, bits: Any) -> Any:
    """The position of the lowest set bit, of which there must be one."""
    return builder.cttz(bits, ir.IntType(1)(1))


@primitive
def highest_bit(builder: Any, bits: Any) -> Any:
    """The position of the highest set bit, of which there must be one."""
    return builder.sub(_I64(63), builder.ctlz(bits, ir.IntType(1)(1)))


@primitive
def call(builder: Any, address: Any, *arguments: Any) -> None:
    """Call the function at `address`, which takes 64-bit integers and returns nothing."""
    kind = ir.FunctionType(ir.VoidType(), [_I64] * len(arguments))
    builder.call(builder.inttoptr(address, kind.as_pointer()), arguments)


@primitive
def publish(builder: Any, address: Any, entry: Any) -> None:
    """Store 32 bits, so that whoever follows them as an id sees all that was written before."""
    builder.store_atomic(builder.trunc(entry, _I32), builder.inttoptr(address, _I32.as_pointer()), "release", 4)


@primitive
def fill_slot(builder: Any, address: Any, entry: Any) -> Any:
    """Atomically, and only if it is still free. Whoever sees the entry also sees all that was written before it."""
    slot = builder.inttoptr(address, _I32.as_pointer())
    outcome = builder.cmpxchg(slot, _I32(0), builder.trunc(entry, _I32), "seq_cst", "seq_cst")
    return builder.zext(builder.extract_value(outcome, 1), _I64)
