"""Structs are records that Python and kernels share, and that both reach by the names of their fields.

A struct is declared once, as a class. That gives its layout in memory, and tells mypy its fields:

    class Walker(Struct):
        steps: int
        heading: Int8
        last_turns: Annotated[IntArray[np.uint8], Inline(np.uint8, 16)]

A plain `int` has 64 bits. A subclass has the fields of its base first, and then its own.
"""

import ctypes
import inspect
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
UInt8 = Annotated[int, np.uint8]
UInt16 = Annotated[int, np.uint16]
UInt32 = Annotated[int, np.uint32]

_C_TYPES: dict[object, Any] = {
    np.int8: ctypes.c_int8,
    np.int16: ctypes.c_int16,
    np.int32: ctypes.c_int32,
    np.int64: ctypes.c_int64,
    np.uint8: ctypes.c_uint8,
    np.uint16: ctypes.c_uint16,
    np.uint32: ctypes.c_uint32,
}


class Inline(NamedTuple):
    """This marks a field as an array of a fixed length, which lies within the struct."""

    element: type[np.integer]
    length: int


class Overlay(NamedTuple):
    """This marks a field as another name for the bytes that begin at an earlier field. Only kernels can reach it."""

    element: type[np.integer]
    field: str


class _StructType(type(ctypes.Structure)):  # type: ignore[misc]
    """This lays out a struct from its annotations, both for ctypes and for numpy."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, object]) -> Any:
        # Without slots, setting a misspelt field would pass in silence.
        return super().__new__(cls, name, bases, namespace | {"__slots__": ()})

    def __init__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, object]) -> None:
        super().__init__(name, bases, namespace)
        marks = {field: _mark_of(annotation) for field, annotation in inspect.get_annotations(cls).items()}
        if marks:
            cls._fields_ = [(field, _c_type(mark)) for field, mark in marks.items() if not isinstance(mark, Overlay)]
            cls.nbytes = ctypes.sizeof(cls)
            cls.dtype = cls._describe(marks)

    def _describe(cls, marks: dict[str, Any]) -> np.dtype[np.void]:
        """Return numpy's description of the inherited fields and of these."""
        fields: dict[str, Any] = dict(cls.dtype.fields or {}) if hasattr(cls, "dtype") else {}
        for name, mark in marks.items():
            if isinstance(mark, Overlay):
                fields[name] = (mark.element, getattr(cls, mark.field).offset)
            elif isinstance(mark, Inline):
                fields[name] = ((mark.element, (mark.length,)), getattr(cls, name).offset)
            else:
                fields[name] = (mark, getattr(cls, name).offset)
        formats, offsets = zip(*fields.values(), strict=True)
        return np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": cls.nbytes})


def _mark_of(annotation: Any) -> Any:
    """Return what a field's annotation says of its layout: an integer type of numpy, an `Inline` or an `Overlay`."""
    if annotation in (int, bool):
        return np.int64
    return annotation.__metadata__[0]


def _c_type(mark: Any) -> Any:
    if isinstance(mark, Inline):
        return _C_TYPES[mark.element] * mark.length
    return _C_TYPES[mark]


if TYPE_CHECKING:

    class _Memory:
        """This stands for `ctypes.Structure`, on which mypy would allow any attribute."""

        dtype: ClassVar[np.dtype[np.void]]
        nbytes: ClassVar[int]

        def __init__(self, **fields: int) -> None: ...

        @classmethod
        def from_buffer(cls, memory: NDArray[np.uint8], offset: int) -> Self: ...

else:
    _Memory = _StructType("_Memory", (ctypes.Structure,), {})


class Struct(_Memory):
    """This is the base of every struct. Calling a subclass makes one, with zeros in the fields that are not given.

    A subclass has a `dtype`, with which numpy makes arrays of it, and a size, `nbytes`. Kernels see neither, nor any
    method; a kernel that needs the size reads it from a constant of its module.
    """

    @classmethod
    def within(cls, array: NDArray[np.void], index: int) -> Self:
        """Return a view of one struct in an array, counting along its rows. The view keeps the array alive."""
        return cls.from_buffer(array.reshape(-1).view(np.uint8), index * cls.nbytes)

    @property
    def own_address(self) -> int:
        """Return the address at which this struct lies."""
        return ctypes.addressof(self)  # type: ignore[arg-type]
