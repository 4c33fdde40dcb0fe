"""From a soup's id to its cells, as apgsearch does it: the 256 bits of the id's SHA-256, in 16 rows."""

import hashlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from hashlife.errors import ArgumentError

SYMMETRIES = ("C1", "C2_1", "D2_+1", "D4_+1", "D8_1")
_SIDE = 16


def symmetry_named(name: str) -> str:
    if not isinstance(name, str) or name.upper() not in SYMMETRIES:
        raise ArgumentError(f"a symmetry is one of {', '.join(SYMMETRIES)}, not {name!r:.40}")
    return name.upper()


def encoded(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except (AttributeError, UnicodeEncodeError):
        raise ArgumentError("a soup's seed or id must be text") from None


def soup_cells(ids: Iterable[bytes], symmetry: str) -> NDArray[np.uint8]:
    """Indexed by soup, row and column. Symmetries turn or reflect the 16x16 cells about the top-left one."""
    digests = b"".join([hashlib.sha256(soup_id).digest() for soup_id in ids])
    cells = np.unpackbits(np.frombuffer(digests, np.uint8)).reshape(-1, _SIDE, _SIDE)
    if symmetry == "C1":
        return cells
    if symmetry == "D8_1":
        cells = np.triu(cells) | np.triu(cells).swapaxes(1, 2)
    cells = np.pad(cells, ((0, 0), (_SIDE - 1, 0), (0 if symmetry == "D2_+1" else _SIDE - 1, 0)))
    cells = cells | (cells[:, ::-1, ::-1] if symmetry == "C2_1" else cells[:, ::-1])
    return cells | cells[:, :, ::-1] if symmetry in ("D4_+1", "D8_1") else cells
