"""What the decorators leave in place of the functions that kernels call."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Kind = tuple[np.dtype[Any], int] | None
"""An argument's element type and dimensions, with 0 for a record. None is an integer."""


@dataclass(frozen=True)
class Helper:
    function: Callable[..., Any]
    inline: bool


@dataclass(frozen=True)
class Primitive:
    emit: Callable[..., Any] | None
    viewed_type: np.dtype[Any] | None
