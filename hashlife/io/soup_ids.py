"""From a soup's id to its cells, as apgsearch does it: the 256 bits of the id's SHA-256, in 16 rows.

An id begins with its rule and its symmetry, unless they are Life and C1: `B36/S23:D8_1:b212`. Only the rest is hashed.
"""

import hashlib
import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from hashlife.errors import ArgumentError
from hashlife.rule import LIFE, Rule

SYMMETRIES = ("C1", "C2_1", "D2_+1", "D4_+1", "D8_1")
_SIDE = 16
_ANY_SYMMETRY = r"i*[CDGH][0-9]+(?:_[+x]?[0-9]*)?|[0-9]+x[0-9]+"
"""All of apgsearch's, so that one which we lack is refused."""
_PREFIX = re.compile(rf"(?:({_ANY_SYMMETRY})|(B[-0-9a-z]*/S[-0-9a-z]*|MAP[+/\w]{{86}})):", re.IGNORECASE)


def spell_id(text: str, symmetry: str, rule: Rule) -> str:
    prefix = f"{rule}:" * (rule != LIFE) + f"{symmetry}:" * (symmetry != "C1")
    if _PREFIX.match(text) or (prefix and text.startswith(":")):  # A second colon ends the prefixes.
        return f"{prefix or 'C1:'}:{text}"
    return prefix + text


def read_id(soup_id: str, symmetry: str | None) -> tuple[str, str, Rule]:
    """The text to hash, the symmetry and the rule."""
    encoded(soup_id)
    symmetries, rule, text = set() if symmetry is None else {symmetry_named(symmetry)}, LIFE, soup_id
    while prefix := _PREFIX.match(text):
        if prefix[1]:
            symmetries.add(symmetry_named(prefix[1]))
        rule, text = Rule.parse(prefix[2] or rule), text[prefix.end() :]
    if len(symmetries) > 1:
        raise ArgumentError(f"a soup has one symmetry, not {' and '.join(sorted(symmetries))}")
    return text if text == soup_id else text.removeprefix(":"), min(symmetries, default="C1"), rule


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
