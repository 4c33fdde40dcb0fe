"""This is the only module that imports numba. It turns a marked function into LLVM code that needs nothing else.

It uses private parts of numba, which is why pyproject.toml caps its version: `_nrt`, `_getvalue`, `fndesc`,
`get_call_template` and the calling convention.
"""

import gc
import itertools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import FunctionType
from typing import Any

import numba
from numba import types
from numba.extending import intrinsic

from hashlife.jit.circuit import I64, Builder, Value
from hashlife.jit.machine import ENTRY_NAME
from hashlife.jit.marks import AddressView, ArgumentKind, Helper, Primitive

# Numba has no annotations, so these only name what is meant.
NumbaType = Any
NumbaFunction = Any
NumbaContext = Any

# Kernels allocate nothing, so they need no reference counting.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
# Numba's functions take where the result goes, where an exception goes and their arguments, and return a status.
_ENTRY_POINT = """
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
    """Raise a Ctrl-C that came while LLVM had called back into Python, where it would only be printed."""
    usual_hook = sys.unraisablehook

    def keep(lost: "sys.UnraisableHookArgs") -> None:
        if isinstance(lost.exc_value, KeyboardInterrupt):
            _lost_interrupts.append(lost.exc_value)
        else:
            usual_hook(lost)

    sys.unraisablehook = keep
    try:
        yield
    finally:
        sys.unraisablehook = usual_hook
        _raise_lost_interrupt()


def _raise_lost_interrupt() -> None:
    if _lost_interrupts:
        _lost_interrupts.clear()
        raise KeyboardInterrupt


@contextmanager
def _compiling_enabled() -> Iterator[None]:
    """Override NUMBA_DISABLE_JIT, since kernels cannot run as Python."""
    was_disabled = numba.config.DISABLE_JIT
    numba.config.DISABLE_JIT = False
    try:
        yield
    finally:
        numba.config.DISABLE_JIT = was_disabled


@_keeping_interrupts()
def to_llvm(function: Callable[..., object], kinds: tuple[ArgumentKind, ...]) -> str:
    """Return the LLVM code of a kernel, with the entry point that `Kernel` describes."""
    signature = (types.CPointer(types.int64),)
    with _compiling_enabled():
        body = _compiled(Helper(function, inline=False))
        unpack = _unpacker(kinds)
        # A kernel that returns nothing gives 0.
        entry = numba.njit(**_OPTIONS)(lambda words: body(*unpack(words)) or 0)
        entry.compile(types.int64(*signature))
    gc.collect()  # Numba leaves tens of megabytes of cycles, which the memory cap does not count.
    name = entry.overloads[signature].fndesc.mangled_name
    return str(entry.inspect_llvm(signature)) + _ENTRY_POINT % (ENTRY_NAME, name)


@cache
def _compiled(marked: Helper | Primitive | AddressView) -> NumbaFunction:
    """Return the function of numba's that a mark stands for."""
    match marked:
        case Helper():
            return _dispatcher(marked)
        case Primitive():
            return _primitive(marked)
        case AddressView():
            return _view(marked)


def _dispatcher(marked: Helper) -> NumbaFunction:
    """Give numba a copy of the function, among whose globals every mark is replaced by what it stands for."""
    function = marked.function
    names = dict(function.__globals__)
    for name in function.__code__.co_names:
        if isinstance(names.get(name), Helper | Primitive | AddressView):
            names[name] = _compiled(names[name])
    dispatcher = numba.njit(forceinline=marked.inline, **_OPTIONS)(FunctionType(function.__code__, names))
    compile_for = dispatcher.get_call_template

    def call_template(arguments: tuple[NumbaType, ...], named: object) -> object:
        """Widen the arguments' types, or numba would compile the function afresh for every constant."""
        _raise_lost_interrupt()
        return compile_for(tuple(map(_widened, arguments)), named)

    dispatcher.get_call_template = call_template
    return dispatcher


def _widened(kind: NumbaType) -> NumbaType:
    return types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind)


def _primitive(marked: Primitive) -> NumbaFunction:
    result_type = numba.from_dtype(marked.result)

    def emit(context: NumbaContext, builder: Builder, words: list[Value]) -> Value:
        result = marked.emit(builder, *words) or I64(0)
        return context.cast(builder, result, types.int64, result_type)

    return _intrinsic(result_type, emit)


def _view(marked: AddressView) -> NumbaFunction:
    element = numba.from_dtype(marked.element)
    is_struct = marked.element.names is not None
    result_type = element if is_struct else types.CPointer(element)

    def emit(context: NumbaContext, builder: Builder, words: list[Value]) -> Value:
        return builder.inttoptr(words[0], context.get_value_type(result_type))

    return _intrinsic(result_type, emit)


def _intrinsic(result_type: NumbaType, emit: Callable[[NumbaContext, Builder, list[Value]], Value]) -> NumbaFunction:
    """Return a function that takes any number of integers, and whose code is whatever `emit` makes of them."""

    def define(_typing_context: object, *arguments: NumbaType) -> object:
        def generate(context: NumbaContext, builder: Builder, _signature: object, packed: list[Value]) -> Value:
            words = [builder.extract_value(packed[0], position) for position in range(len(arguments))]
            return emit(context, builder, words)

        signature = result_type(types.StarArgTuple.from_types([types.int64] * len(arguments)))
        return signature, generate

    return intrinsic(define)


def _unpacker(kinds: tuple[ArgumentKind, ...]) -> NumbaFunction:
    """Return a function that turns the words that `Kernel` packs into a tuple of the arguments."""
    arguments = types.Tuple([_numba_type(kind) for kind in kinds])

    def generate(context: NumbaContext, builder: Builder, _signature: object, pointer: list[Value]) -> Value:
        words = (builder.load(builder.gep(pointer[0], [I64(position)])) for position in itertools.count())
        values = []
        for kind in arguments:
            value = next(words)
            if isinstance(kind, types.Record):
                value = builder.inttoptr(value, context.get_value_type(kind))
            elif isinstance(kind, types.Array):
                shape = [next(words) for _ in range(kind.ndim)]
                value = _make_array(context, builder, kind, value, shape)
            values.append(value)
        return context.make_tuple(builder, arguments, values)

    def define(_typing_context: object, words: NumbaType) -> object:
        return arguments(words), generate

    return intrinsic(define)


def _numba_type(kind: ArgumentKind) -> NumbaType:
    if kind is None:
        return types.int64
    dtype, dimensions = kind
    element = numba.from_dtype(dtype)
    return types.Array(element, dimensions, "C") if dimensions else element


def _make_array(context: NumbaContext, builder: Builder, kind: NumbaType, address: Value, shape: list[Value]) -> Value:
    """Emit numba's description of a C-contiguous array at an address."""
    element_bytes = I64(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    strides = [element_bytes]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(kind)(context, builder)
    data = builder.inttoptr(address, array.data.type)
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=element_bytes, meminfo=None)
    return array._getvalue()  # noqa: SLF001
