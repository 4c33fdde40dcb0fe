"""These are the formats that can be written, and what each can hold."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from hashlife_rle.formats import life105, life106, macrocell, plaintext, rle
from hashlife_rle.limits import require_text_size
from hashlife_rle.record import Record


@dataclass(frozen=True)
class Format:
    """This is a format that can be written."""

    title: str
    suffixes: tuple[str, ...]
    """The first is the one that new files get."""
    codec: Callable[[Record, int], Iterator[bytes]]
    """It takes a record and the memory cap, and yields the text."""
    lacks: tuple[str, ...] = ()
    """These are the parts of a pattern that the format cannot hold."""

    def write(self, record: Record, memory: int) -> Iterator[bytes]:
        """Yield the text of a record, and stop with an error if it grows past what we can read back."""
        size = 0
        for chunk in self.codec(record, memory):
            size += len(chunk)
            require_text_size(size, self.title)
            yield chunk


FORMATS = {
    "rle": Format("RLE", (".rle",), rle.write),
    "mc": Format("macrocell", (".mc",), macrocell.write),
    "cells": Format("plaintext", (".cells",), plaintext.write, ("states", "rule", "position", "generation")),
    "life105": Format("Life 1.05", (".lif", ".life", ".life105"), life105.write, ("states", "generation")),
    "life106": Format(
        "Life 1.06", (".lif", ".life106"), life106.write, ("states", "rule", "name", "author", "comments", "generation")
    ),
}
