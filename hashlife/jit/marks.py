"""The decorators of `hashlife.jit` leave these marks in place of the functions that kernels call."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

ArgumentKind = tuple[np.dtype[Any], int] | None
"""An array's element type and its dimensions, or a struct's type and 0. None stands for an integer."""


@dataclass(frozen=True)
class Helper:
    """A Python function that numba compiles for the kernels that call it."""

    function: Callable[..., object]
    inline: bool


@dataclass(frozen=True)
class Primitive:
    """A function that emits LLVM code where it is called, and the type that kernels see its result as."""

    emit: Callable[..., object]
    result: np.dtype[Any]


@dataclass(frozen=True)
class View:
    """A function that takes an address as a struct of this type, or as the start of an array of such integers."""

    element: np.dtype[Any]
