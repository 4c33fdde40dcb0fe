"""These are operations on the bits of a 64-bit word, for kernels. Bit 0 is the lowest."""

from llvmlite import ir

from hashlife.jit import primitive
from hashlife.jit.circuit import I64, Builder, Value

_ZERO_IS_UNDEFINED = ir.IntType(1)(1)
"""Tells LLVM that a word whose zeros are counted has a set bit, which saves a test on some processors."""


@primitive
def lowest_bit(builder: Builder, bits: Value) -> Value:
    """Return the position of the lowest set bit, of which there must be one."""
    return builder.cttz(bits, _ZERO_IS_UNDEFINED)


@primitive
def highest_bit(builder: Builder, bits: Value) -> Value:
    """Return the position of the highest set bit, of which there must be one."""
    return builder.sub(I64(63), builder.ctlz(bits, _ZERO_IS_UNDEFINED))


@primitive
def bit_count(builder: Builder, bits: Value) -> Value:
    """Return how many bits are set."""
    return builder.ctpop(bits)


@primitive
def bit_at(builder: Builder, bits: Value, position: Value) -> Value:
    """Return the bit at a position from 0 to 63, as 0 or 1."""
    return builder.and_(builder.lshr(bits, position), I64(1))


@primitive
def without_lowest_bit(builder: Builder, bits: Value) -> Value:
    """Return the word with its lowest set bit cleared. With `lowest_bit`, it visits each set bit in turn."""
    return builder.and_(bits, builder.sub(bits, I64(1)))


@primitive
def low_bits(builder: Builder, count: Value) -> Value:
    """Return a mask of the lowest `count` bits, for a count from 0 to 63."""
    return builder.sub(builder.shl(I64(1), count), I64(1))


@primitive
def shift_in_zeros(builder: Builder, bits: Value, distance: Value) -> Value:
    """Shift right by 0 to 63 places. Zeros come in at the top, whereas `>>` would copy the sign."""
    return builder.lshr(bits, distance)


@primitive
def round_up(builder: Builder, number: Value, power_of_two: Value) -> Value:
    """Return the least multiple of a power of two that is not below the number."""
    return builder.and_(builder.add(number, builder.sub(power_of_two, I64(1))), builder.neg(power_of_two))


@primitive
def bits_below_lowest(builder: Builder, bits: Value) -> Value:
    """Return a mask of the bits below the lowest set bit. If none is set, that is all of them."""
    return builder.and_(builder.not_(bits), builder.sub(bits, I64(1)))
