"""What kernels need and numba lacks: structs at raw addresses, prefetching and atomic stores.

Every integer here is signed, since numba turns a mix of signed and unsigned into a float.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from hashlife.jit import helper, primitive, view_as
from hashlife.jit.circuit import I32, I64

Struct = Any
Array = Any


_BYTES = ir.IntType(8).as_pointer()

words_at = view_as(np.dtype(np.int64))
slots_at = view_as(np.dtype(np.int32))
bytes_at = view_as(np.dtype(np.uint8))


def struct_type(*names: str) -> np.dtype[np.void]:
    """Of 64-bit integers."""
    return np.dtype([(name, "i8") for name in names])


@helper
def address_of(array: Array) -> int:
    return int(np.int64(array.ctypes.data))


@primitive
def prefetch(builder: Any, address: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [_BYTES, I32, I32, I32])
    function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
    for_reading, into_every_cache, as_data = I32(0), I32(3), I32(1)
    builder.call(function, [builder.inttoptr(address, _BYTES), for_reading, into_every_cache, as_data])


@primitive
def lowest_bit(builder: Any, bits: Any) -> Any:
    """The position of the lowest set bit, of which there must be one."""
    return builder.cttz(bits, ir.IntType(1)(1))


@primitive
def highest_bit(builder: Any, bits: Any) -> Any:
    """The position of the highest set bit, of which there must be one."""
    return builder.sub(I64(63), builder.ctlz(bits, ir.IntType(1)(1)))


@primitive
def bit_count(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


@primitive
def call(builder: Any, address: Any, *arguments: Any) -> None:
    """Call the function at `address`, which takes 64-bit integers and returns nothing."""
    kind = ir.FunctionType(ir.VoidType(), [I64] * len(arguments))
    builder.call(builder.inttoptr(address, kind.as_pointer()), arguments)


@primitive
def call_kernel(builder: Any, address: Any, *arguments: Any) -> None:
    """Call a kernel by its `address`."""
    with builder.goto_entry_block():
        words = builder.alloca(I64, 1 + len(arguments))
    for place, argument in enumerate(arguments, 1):
        builder.store(argument, builder.gep(words, [I64(place)]))
    builder.call(builder.inttoptr(address, ir.FunctionType(I32, [words.type]).as_pointer()), [words])


@primitive
def publish(builder: Any, address: Any, entry: Any) -> None:
    """Store 32 bits, so that whoever follows them as an id sees all that was written before."""
    builder.store_atomic(builder.trunc(entry, I32), builder.inttoptr(address, I32.as_pointer()), "release", 4)


@primitive
def acquire(builder: Any, address: Any) -> Any:
    """Load 32 bits, and see all that was written before they were published."""
    return builder.zext(builder.load_atomic(builder.inttoptr(address, I32.as_pointer()), "acquire", 4), I64)


@primitive
def swap_if(builder: Any, address: Any, old: Any, new: Any) -> Any:
    """Publish 32 bits, but only if they are still `old`. Return whether they were."""
    place = builder.inttoptr(address, I32.as_pointer())
    outcome = builder.cmpxchg(place, builder.trunc(old, I32), builder.trunc(new, I32), "seq_cst", "seq_cst")
    return builder.zext(builder.extract_value(outcome, 1), I64)


@primitive
def add_to(builder: Any, address: Any, amount: Any) -> None:
    """Atomically, in 32 bits, and as `publish` does."""
    builder.atomic_rmw("add", builder.inttoptr(address, I32.as_pointer()), builder.trunc(amount, I32), "seq_cst")
