"""Save a pattern as a file, which the page fetches piece by piece so that it can show progress and stop."""

import threading

from hashlife.errors import ArgumentError, FormatError
from hashlife.io import save
from hashlife.io.portability import trouble_in_golly
from hashlife.pattern import Pattern, record_of
from hashlife.viewer.messages import Message
from hashlife_rle.record import Record
from hashlife_rle.writing import FORMATS

_PIECE_BYTES = 2 << 20
"""A piece of this size takes a small part of a second to make, so Cancel is answered promptly."""


def formats_for(pattern: Pattern, name: str) -> list[Message]:
    """Describe each format: what it would lose and whether Golly would read it, or why it cannot hold the pattern."""
    record = _named_record(pattern, name)
    found = []
    for format_name, target in FORMATS.items():
        entry: Message = {"name": format_name, "title": target.title, "suffix": target.suffixes[0]}
        try:
            save.check_rule(record, target)
            entry["losses"] = save.losses(record, target)
            entry["trouble"] = trouble_in_golly(record, target, is_packed=False)
        except FormatError as error:
            entry["refusal"] = str(error)
        found.append(entry)
    return found


class Download:
    """A download is a file that is made only as fast as the page asks for it."""

    def __init__(self, pattern: Pattern, name: str, format_name: str) -> None:
        self._chunks = save.chunks(_named_record(pattern, name), save.format_named(format_name))
        self._making = threading.Lock()
        self._pieces_made = 0

    def piece(self, number: int) -> tuple[bytes, bool]:
        """Return a piece of the file, and whether it is the last.

        Pieces must be asked for in order. So a late request for a file that was cancelled cannot take one of this.
        """
        piece = bytearray()
        with self._making:
            if number != self._pieces_made:
                raise ArgumentError("the file was interrupted; save it again")
            self._pieces_made += 1
            for chunk in self._chunks:
                piece += chunk
                if len(piece) >= _PIECE_BYTES:
                    return bytes(piece), False
        return bytes(piece), True


def _named_record(pattern: Pattern, name: str) -> Record:
    record = record_of(pattern)
    record.name = name or None
    return record
