"""A bucket is one cache line of 32-bit slots. These primitives search all its slots in one vector operation."""

from llvmlite import ir

from hashlife.engine.store.memory_layout import BUCKET_SLOTS, SLOT_BYTES
from hashlife.jit import primitive
from hashlife.jit.circuit import I32, I64, Builder, Value, splat

_BUCKET = ir.VectorType(I32, BUCKET_SLOTS)


def _in_every_slot(builder: Builder, value: Value) -> Value:
    return splat(builder, _BUCKET, builder.trunc(value, I32))


def _slots_xor(builder: Builder, bucket: Value, tag: Value) -> Value:
    """Load the slots, each with an exclusive or of the tag. Of those that have that tag, only the id is left."""
    slots = builder.load(builder.inttoptr(bucket, _BUCKET.as_pointer()), align=SLOT_BYTES)
    return builder.xor(slots, _in_every_slot(builder, tag))


@primitive
def slots_with_tag(builder: Builder, bucket: Value, tag: Value, id_mask: Value) -> Value:
    """Return a bit for each slot of the bucket at that address that equals the tag, apart from the bits of its id."""
    matches = builder.icmp_unsigned("<=", _slots_xor(builder, bucket, tag), _in_every_slot(builder, id_mask))
    return builder.zext(builder.bitcast(matches, ir.IntType(BUCKET_SLOTS)), I64)


@primitive
def free_slots(builder: Builder, bucket: Value) -> Value:
    """Return a bit for each slot of the bucket at that address that is 0."""
    are_free = builder.icmp_unsigned("==", _slots_xor(builder, bucket, I64(0)), _BUCKET(None))
    return builder.zext(builder.bitcast(are_free, ir.IntType(BUCKET_SLOTS)), I64)


@primitive
def least_untagged(builder: Builder, bucket: Value, tag: Value) -> Value:
    """Return the least id in the bucket that has this tag or, if none has, some number that is too large for an id."""
    kind = ir.FunctionType(I32, [_BUCKET])
    least = builder.module.declare_intrinsic(f"llvm.vector.reduce.umin.v{BUCKET_SLOTS}i32", fnty=kind)
    return builder.zext(builder.call(least, [_slots_xor(builder, bucket, tag)]), I64)
