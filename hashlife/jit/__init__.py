"""Kernels: plain Python functions that numba compiles once, and that later load without it.

Importing numba and waking its own cache takes longer than most jobs. So the decorators here only mark
functions; `lowering` hands them to numba when `machine` has no cached code for them.

A kernel takes integers, C-contiguous arrays and structs, and returns an integer or nothing. It runs
without the interpreter lock, allocates nothing, and checks bounds only under NUMBA_BOUNDSCHECK=1.
"""

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from hashlife.jit import machine
from hashlife.jit.marks import Helper, Kind, Primitive

Function = TypeVar("Function", bound=Callable[..., Any])

_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p)
_Loaded = tuple[Callable[..., int], machine.Code]


class Kernel:
    """Its code takes one array of words: a place for the result, each integer, and each array's address and shape."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self._entries: dict[tuple[Kind, ...], _Loaded] = {}

    def __call__(self, *arguments: Any) -> int:
        return self.bind(*arguments)()

    def bind(self, *arguments: Any) -> Callable[[], int]:
        """Packing the arguments takes ten times as long as a call, so loops do it once."""
        (entry, _), packed = self._pack(arguments)

        def call(_kept_alive: object = arguments) -> int:
            if entry(packed):
                raise IndexError(f"the kernel {self.function.__name__} went out of bounds")
            return packed[0]

        return call

    def bind_for_kernels(self, *arguments: Any) -> tuple[int, NDArray[np.int64]]:
        """The address of the code, and the words to call it with. The caller keeps the arguments alive."""
        (_, code), packed = self._pack(arguments)
        return code.address, np.array(packed, np.int64)

    def _pack(self, arguments: tuple[Any, ...]) -> tuple[_Loaded, "ctypes.Array[ctypes.c_int64]"]:
        words = [0]
        kinds: list[Kind] = []
        for argument in arguments:
            if isinstance(argument, np.ndarray | np.void):
                array = np.asarray(argument)
                assert array.flags.c_contiguous
                words += (array.ctypes.data, *array.shape)
                kinds.append((array.dtype, array.ndim))
            else:
                words.append(argument)
                kinds.append(None)
        return self._entries.get(tuple(kinds)) or self._load(tuple(kinds)), (ctypes.c_int64 * len(words))(*words)

    def address(self) -> int:
        """For other kernels to call, if it takes integers alone."""
        kinds = (None,) * self.function.__code__.co_argcount
        return (self._entries.get(kinds) or self._load(kinds))[1].address

    def _load(self, kinds: tuple[Kind, ...]) -> _Loaded:
        def lower() -> str:
            machine.announce_long_compile()
            from hashlife.jit.lowering import to_llvm

            return to_llvm(self.function, kinds)

        code = machine.load(self.function.__module__, f"{self.function.__name__}{kinds}", lower)
        return self._entries.setdefault(kinds, (_ENTRY(code.address), code))


def kernel(function: Function) -> Function:
    """Mark a function that Python calls. It is compiled on first use."""
    return cast(Function, Kernel(function))


def helper(function: Function) -> Function:
    """Mark a function that only kernels call. It is inlined into them."""
    return cast(Function, Helper(function, inline=True))


def subroutine(function: Function) -> Function:
    """Like `helper`, for a function too large to copy into each caller."""
    return cast(Function, Helper(function, inline=False))


def primitive(emit: Callable[..., Any]) -> Callable[..., int]:
    """Mark a function that emits LLVM code, given a builder and 64-bit integers. Kernels pass just the integers."""
    return cast(Callable[..., int], Primitive(emit, None))


def view_as(dtype: np.dtype[Any]) -> Callable[[int], Any]:
    """A primitive that takes an address as a record or, for a plain type, as the start of an array."""
    return cast(Callable[[int], Any], Primitive(None, dtype))
