"""The decorators of `hashlife.jit` leave these marks in place of the functions that kernels call.

They are named tuples, because defining a dataclass takes several times as long, and start-up waits for it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

ArgumentKind = tuple[np.dtype[Any], int] | None
"""This is an array's element type and its dimensions, or a struct's type and 0. None stands for an integer."""


class Helper(NamedTuple):
    """This is a Python function that numba compiles for the kernels that call it."""

    function: Callable[..., object]
    inline: bool


class Primitive(NamedTuple):
    """This holds a function that emits LLVM code where it is called, and the type that kernels see its result as."""

    emit: Callable[..., object]
    result: np.dtype[Any]


class AddressView(NamedTuple):
    """This function takes an address as a struct of this type, or as the start of an array of such integers."""

    element: np.dtype[Any]
