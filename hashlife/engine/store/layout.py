"""How rows and buckets lie in memory. Tables are reached by address, because there are any number of them."""

from typing import Any

import numpy as np
from llvmlite import ir

from hashlife.jit import primitive, view_as
from hashlife.jit.circuit import I32, I64, splat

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
_BUCKET = ir.VectorType(I32, BUCKET_SLOTS)
node_at = view_as(NODE)


def _in_every_slot(builder: Any, value: Any) -> Any:
    return splat(builder, _BUCKET, builder.trunc(value, I32))


def _untagged_slots(builder: Any, bucket: Any, tag: Any) -> Any:
    return builder.xor(
        builder.load(builder.inttoptr(bucket, _BUCKET.as_pointer()), align=4), _in_every_slot(builder, tag)
    )


@primitive
def matching_slots(builder: Any, bucket: Any, tag: Any, ignored_bits: Any) -> Any:
    """A bit for each slot of the bucket that equals `tag` apart from the low `ignored_bits` mask."""
    matches = builder.icmp_unsigned("<=", _untagged_slots(builder, bucket, tag), _in_every_slot(builder, ignored_bits))
    return builder.zext(builder.bitcast(matches, ir.IntType(BUCKET_SLOTS)), I64)


@primitive
def least_slot(builder: Any, bucket: Any, tag: Any) -> Any:
    """The least of the bucket's slots after an exclusive or with `tag`, which clears the top of those that match."""
    least = builder.module.declare_intrinsic("llvm.vector.reduce.umin.v16i32", fnty=ir.FunctionType(I32, [_BUCKET]))
    return builder.zext(builder.call(least, [_untagged_slots(builder, bucket, tag)]), I64)
