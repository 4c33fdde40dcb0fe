"""The only module that imports numba: from a marked function to LLVM code that needs nothing else.

It uses private parts of numba, which is why pyproject.toml caps its version: `_nrt`, `_getvalue`, `fndesc`,
`get_call_template` and the calling convention.
"""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import FunctionType
from typing import Any

import numba
from numba import types
from numba.extending import intrinsic

from hashlife.jit.machine import ENTRY_NAME
from hashlife.jit.marks import Helper, Kind, Primitive

# Kernels allocate nothing, so they need no reference counting.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
# Numba's functions take where the result goes, where an exception goes and their arguments, and return a status.
_ENTRY = """
define i32 @%s(ptr %%words) {
  %%exception = alloca ptr
  %%arguments = getelementptr i64, ptr %%words, i64 1
  %%status = call i32 @"%s"(ptr %%words, ptr %%exception, ptr %%arguments)
  ret i32 %%status
}
"""
_lost_interrupts: list[KeyboardInterrupt] = []


@contextmanager
def _keeping_interrupts() -> Iterator[None]:
    """LLVM calls back into Python, where Ctrl-C would only be printed and forgotten."""
    usual = sys.unraisablehook

    def keep(lost: Any) -> None:
        _lost_interrupts.append(lost.exc_value) if isinstance(lost.exc_value, KeyboardInterrupt) else usual(lost)

    sys.unraisablehook = keep
    try:
        yield
    finally:
        sys.unraisablehook = usual
        _raise_lost_interrupt()


def _raise_lost_interrupt() -> None:
    if _lost_interrupts:
        _lost_interrupts.clear()
        raise KeyboardInterrupt


@_keeping_interrupts()
def to_llvm(function: Callable[..., Any], kinds: tuple[Kind, ...]) -> str:
    """The entry point is as `Kernel` describes it, and returns 0 unless the function raised."""
    signature = (types.CPointer(types.int64),)
    was_disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False  # Kernels cannot run as Python.
    try:
        body, unpack = _compiled(Helper(function, inline=False)), _unpacker(kinds)
        entry = numba.njit(**_OPTIONS)(lambda words: body(*unpack(words)) or 0)
        entry.compile(types.int64(*signature))
    finally:
        numba.config.DISABLE_JIT = was_disabled
    gc.collect()  # Numba leaves tens of megabytes of cycles, which the memory cap does not count.
    return str(entry.inspect_llvm(signature)) + _ENTRY % (ENTRY_NAME, entry.overloads[signature].fndesc.mangled_name)


@cache
def _compiled(marked: Helper | Primitive) -> Any:
    if isinstance(marked, Primitive):
        return _as_intrinsic(marked)
    function, names = marked.function, dict(marked.function.__globals__)
    for name in function.__code__.co_names:
        if isinstance(names.get(name), Helper | Primitive):
            names[name] = _compiled(names[name])
    dispatcher = numba.njit(forceinline=marked.inline, **_OPTIONS)(FunctionType(function.__code__, names))
    compile_for = dispatcher.get_call_template

    def call_template(arguments: Any, named: Any) -> Any:
        """Numba would compile it afresh for every constant that it is called with."""
        _raise_lost_interrupt()
        return compile_for(tuple(map(_plain, arguments)), named)

    dispatcher.get_call_template = call_template
    return dispatcher


def _plain(kind: Any) -> Any:
    return types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind)


def _as_intrinsic(marked: Primitive) -> Any:
    result = types.int64
    if marked.viewed_type is not None:
        element = numba.from_dtype(marked.viewed_type)
        result = element if marked.viewed_type.names else types.CPointer(element)

    def define(_: Any, *arguments: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            words = [builder.extract_value(packed[0], k) for k in range(len(arguments))]
            if marked.emit is None:
                return builder.inttoptr(words[0], context.get_value_type(result))
            return marked.emit(builder, *words) or context.get_constant(types.int64, 0)

        return result(types.StarArgTuple.from_types([types.int64] * len(arguments))), emit

    return intrinsic(define)


def _unpacker(kinds: tuple[Kind, ...]) -> Any:
    arguments = types.Tuple([_numba_type(kind) for kind in kinds])

    def emit(context: Any, builder: Any, signature: Any, pointer: Any) -> Any:
        places = (context.get_constant(types.intp, k) for k in range(8 * len(kinds)))
        words = (builder.load(builder.gep(pointer[0], [place])) for place in places)
        values = []
        for kind in arguments:
            value = next(words)
            if isinstance(kind, types.Record):
                value = builder.inttoptr(value, context.get_value_type(kind))
            elif isinstance(kind, types.Array):
                value = _make_array(context, builder, kind, value, [next(words) for _ in range(kind.ndim)])
            values.append(value)
        return context.make_tuple(builder, arguments, values)

    return intrinsic(lambda _, words: (arguments(words), emit))


def _numba_type(kind: Kind) -> Any:
    if kind is None:
        return types.int64
    element, dimensions = numba.from_dtype(kind[0]), kind[1]
    return types.Array(element, dimensions, "C") if dimensions else element


def _make_array(context: Any, builder: Any, kind: Any, address: Any, shape: list[Any]) -> Any:
    array = context.make_array(kind)(context, builder)
    strides = [context.get_constant(types.intp, context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    data = builder.inttoptr(address, array.data.type)
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()  # noqa: SLF001
