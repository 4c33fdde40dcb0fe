"""Kernels need some things that numba lacks: raw addresses, prefetching, calls by address and atomic operations.

Every integer here is signed, since numba turns a mix of signed and unsigned into a float.
"""

from collections.abc import Sized

import numpy as np
from llvmlite import ir

from hashlife.jit import helper, primitive, view_as
from hashlife.jit.circuit import I32, I64, Builder, Value

words_at = view_as(np.int64)
"""Take an address as the start of an array of 64-bit integers."""
slots_at = view_as(np.int32)
"""Take an address as the start of an array of 32-bit integers."""
bytes_at = view_as(np.uint8)
"""Take an address as the start of an array of unsigned bytes."""

_BYTE_POINTER = ir.IntType(8).as_pointer()


@helper
def address_of(array: Sized) -> int:
    """Return the address of an array's first element."""
    return int(np.int64(array.ctypes.data))  # type: ignore[attr-defined]


@primitive
def prefetch(builder: Builder, address: Value) -> None:
    """Ask the processor to bring the memory at an address into its caches, and go on without waiting."""
    kind = ir.FunctionType(ir.VoidType(), [_BYTE_POINTER, I32, I32, I32])
    function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
    for_reading = I32(0)
    into_every_cache = I32(3)
    as_data = I32(1)
    builder.call(function, [builder.inttoptr(address, _BYTE_POINTER), for_reading, into_every_cache, as_data])


@primitive
def call(builder: Builder, address: Value, *arguments: Value) -> None:
    """Call the function at `address`, which takes 64-bit integers and returns nothing."""
    kind = ir.FunctionType(ir.VoidType(), [I64] * len(arguments))
    builder.call(builder.inttoptr(address, kind.as_pointer()), arguments)


@primitive
def call_kernel(builder: Builder, address: Value, *arguments: Value) -> None:
    """Call the kernel whose `Kernel.address` is given. Its result is dropped."""
    with builder.goto_entry_block():
        words = builder.alloca(I64, 1 + len(arguments))
    for position, argument in enumerate(arguments, 1):
        builder.store(argument, builder.gep(words, [I64(position)]))
    kind = ir.FunctionType(I32, [words.type])
    builder.call(builder.inttoptr(address, kind.as_pointer()), [words])


def _slot_pointer(builder: Builder, address: Value) -> Value:
    return builder.inttoptr(address, I32.as_pointer())


@primitive
def publish(builder: Builder, address: Value, entry: Value) -> None:
    """Store 32 bits, after all that this thread has written before. This is a release store."""
    builder.store_atomic(builder.trunc(entry, I32), _slot_pointer(builder, address), "release", 4)


@primitive
def acquire(builder: Builder, address: Value) -> Value:
    """Load 32 unsigned bits, and see all that was written before they were published."""
    return builder.zext(builder.load_atomic(_slot_pointer(builder, address), "acquire", 4), I64)


@primitive
def swap_if(builder: Builder, address: Value, old: Value, new: Value) -> Value:
    """Publish 32 bits, but only if they are still `old`. Return whether they were."""
    slot = _slot_pointer(builder, address)
    outcome = builder.cmpxchg(slot, builder.trunc(old, I32), builder.trunc(new, I32), "seq_cst", "seq_cst")
    return builder.zext(builder.extract_value(outcome, 1), I64)


@primitive
def add_to(builder: Builder, address: Value, amount: Value) -> None:
    """Add to 32 bits in one step that no other thread can split, and publish the sum."""
    builder.atomic_rmw("add", _slot_pointer(builder, address), builder.trunc(amount, I32), "seq_cst")
