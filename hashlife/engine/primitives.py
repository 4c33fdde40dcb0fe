"""What kernels need and numba lacks: records at raw addresses, prefetching and vector comparison.

Tables are reached by address because there are two for every height, and any number of heights.
Every integer here is signed, since numba turns a mix of signed and unsigned into a float.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils

from hashlife.jit import intrinsic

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
LEAF_WORDS = 16
LEAF_BYTES = 8 * LEAF_WORDS
BUCKET_SLOTS = 16
BUCKET_BYTES = 4 * BUCKET_SLOTS

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_BYTES = ir.IntType(8).as_pointer()
BLOCK_STEPPER = ir.FunctionType(ir.VoidType(), [_I64] * 6)
"""Takes the addresses of four leaves and of the result, and a number of generations from 0 to 16."""


def _view_as(target: Any) -> Any:
    def define(_: Any, address: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], context.get_value_type(target))

        return target(types.int64), emit

    return intrinsic(define)


node_at = _view_as(from_dtype(NODE))
words_at = _view_as(types.CPointer(types.int64))
slots_at = _view_as(types.CPointer(types.int32))


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [_BYTES, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, into_every_cache, as_data = _I32(0), _I32(3), _I32(1)
        builder.call(function, [builder.inttoptr(args[0], _BYTES), for_reading, into_every_cache, as_data])

    return types.void(types.int64), emit


@intrinsic
def matching_slots(_: Any, bucket: Any, tag: Any, ignored_bits: Any) -> Any:
    """A bit for each slot of the bucket that equals `tag` apart from the low `ignored_bits` mask."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(_I32, BUCKET_SLOTS)

        def splat(value: Any) -> Any:
            first = builder.insert_element(vector(None), builder.trunc(value, _I32), _I32(0))
            return builder.shuffle_vector(first, first, vector(None))

        slots = builder.load(builder.inttoptr(args[0], vector.as_pointer()), align=4)
        matches = builder.icmp_unsigned("<=", builder.xor(slots, splat(args[1])), splat(args[2]))
        return builder.zext(builder.bitcast(matches, ir.IntType(BUCKET_SLOTS)), _I64)

    return types.int64(types.int64, types.int64, types.int64), emit


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest set bit, of which there must be one."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.int64(types.int64), emit


@intrinsic
def step_block(_: Any, stepper: Any, nw: Any, ne: Any, sw: Any, se: Any, out: Any, generations: Any) -> Any:
    """Call the `BLOCK_STEPPER` at the address `stepper`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.call(builder.inttoptr(args[0], BLOCK_STEPPER.as_pointer()), args[1:])

    return types.void(*[types.int64] * 7), emit
