"""Named patterns, each with claims that can be checked by running it."""

import difflib
import io
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from hashlife_rle import reading
from hashlife_rle.record import Record

_FOLDER = Path(__file__).parent
_SECTIONS = [
    "still-lifes",
    "soup-still-lifes",
    "oscillators",
    "spaceships",
    "methuselahs",
    "growing",
    "others",
    "other-rules",
]


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    kind: str
    description: str
    claims: Mapping[str, Any]
    aliases: Sequence[str] = ()
    discoverer: str | None = None
    year: int | None = None
    rule: str = "B3/S23"
    cells: str = ""
    """An RLE body, unless the pattern is large enough to have a file."""
    file: str | None = None

    @property
    def names(self) -> list[str]:
        return [self.name, self.title, *self.aliases]

    def read(self, memory: int) -> Record:
        data = (_FOLDER / "patterns" / self.file).read_bytes() if self.file else self.cells.encode()
        record = reading.read(io.BytesIO(data), memory)
        record.rule = self.rule
        record.name, record.author, record.comments = self.title, self.discoverer, [self.description]
        return record


@cache
def entries() -> tuple[Entry, ...]:
    sections = (tomllib.loads((_FOLDER / "entries" / f"{name}.toml").read_text("utf-8")) for name in _SECTIONS)
    return tuple(Entry(name, **fields) for section in sections for name, fields in section.items())


def find(name: str) -> Entry | None:
    """Case, spaces, hyphens and apostrophes do not matter."""
    return _by_key().get(_key(name))


def search(word: str) -> list[Entry]:
    """The entries with the word in a name, the kind, the discoverer or the description."""
    return [
        entry
        for entry in entries()
        if any(_key(word) in _key(text) for text in (*entry.names, entry.kind, entry.rule, entry.discoverer or ""))
        or word.lower() in entry.description.lower()
    ]


def near_names(name: str) -> list[str]:
    keys = difflib.get_close_matches(_key(name)[:60], _by_key(), 3, 0.7)
    keys += [key for key in _by_key() if len(name) > 3 and _key(name) in key]
    return list(dict.fromkeys(_by_key()[key].name for key in keys))[:3]


def _key(name: str) -> str:
    return re.sub(r"[-_\s'\u2019]", "", name).lower()


@cache
def _by_key() -> dict[str, Entry]:
    return {_key(name): entry for entry in entries() for name in entry.names}
