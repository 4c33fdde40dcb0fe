"""These are named tricks with which kernels avoid a branch, where the processor would often guess it wrongly.

A wrong guess costs as much as some twenty instructions. Use these only where the outcome is close to random and the
loop is hot; elsewhere an `if` is clearer and no slower. All of their arguments are worked out, whatever the outcome.
"""

from collections.abc import Callable
from typing import cast

import numpy as np

from hashlife.jit import primitive
from hashlife.jit.circuit import I64, Builder, Value
from hashlife.jit.marks import Primitive


def _is_true(builder: Builder, condition: Value) -> Value:
    return builder.icmp_unsigned("!=", condition, I64(0))


@primitive
def select(builder: Builder, condition: Value, if_true: Value, if_false: Value) -> Value:
    """Return `if_true` if the condition holds, and otherwise `if_false`."""
    chosen = builder.select(_is_true(builder, condition), if_true, if_false)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))  # Or LLVM may make a branch of it again.
    return chosen


@primitive
def one_if(builder: Builder, condition: Value) -> Value:
    """Return 1 if the condition holds, and otherwise 0. Adding it to a count keeps or drops what was just written."""
    return builder.zext(_is_true(builder, condition), I64)


@primitive
def mask_if(builder: Builder, condition: Value) -> Value:
    """Return a word with every bit set if the condition holds, and otherwise 0."""
    return builder.sext(_is_true(builder, condition), I64)


@primitive
def both(builder: Builder, first: Value, second: Value) -> Value:
    """Return 1 if both conditions hold, and otherwise 0. It is `and` without the branch."""
    return builder.zext(builder.and_(_is_true(builder, first), _is_true(builder, second)), I64)


@primitive
def either(builder: Builder, first: Value, second: Value) -> Value:
    """Return 1 if one of the conditions holds, and otherwise 0. It is `or` without the branch."""
    return builder.zext(builder.or_(_is_true(builder, first), _is_true(builder, second)), I64)


def _unchanged(_builder: Builder, index: Value) -> Value:
    return index


unsigned_index = cast(Callable[[int], int], Primitive(_unchanged, np.dtype(np.uint32)))
"""Return an index below 2^32 as an unsigned number, so that numba does not test whether it counts from the end."""
