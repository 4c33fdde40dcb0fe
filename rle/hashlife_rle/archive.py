"""Zip archives of patterns and their rules. Nothing is unpacked to disk."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO

from hashlife_rle.errors import FileError, FormatError, LimitError
from hashlife_rle.limits import MAX_TEXT_BYTES

_PATTERN = re.compile(r".*\.(?:rle|mc|lif|life|life10[56]|cells|mcl|l|apg)(?:\.gz)?", re.IGNORECASE)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError, OverflowError)


def is_archive(stream: IO[bytes]) -> bool:
    """The stream is left at its start."""
    start = stream.read(4)
    stream.seek(0)
    return start in (b"PK\3\4", b"PK\5\6")


class Archive:
    def __init__(self, stream: IO[bytes]) -> None:
        try:
            self._zip = zipfile.ZipFile(stream)
        except (*_DAMAGE, ValueError, OSError):
            raise FormatError("this zip archive is damaged or cut short") from None
        is_hidden = re.compile(r"(?:^|[/\\:])(?:\.|__MACOSX/)").search  # That covers `..` too.
        self.members = [name for name in self._zip.namelist() if not is_hidden(name)]

    @property
    def patterns(self) -> list[str]:
        return sorted(set(filter(_PATTERN.fullmatch, self.members)))

    def only_pattern(self) -> str:
        if len(found := self.patterns) != 1:
            example = f"; name one after it, as in ARCHIVE.zip/{found[0]}" if found else ""
            raise FormatError(f"this zip archive holds {len(found) or 'no'} patterns{example}")
        return found[0]

    def named(self, file_name: str) -> str | None:
        """The first member of that name, in any folder."""
        return next((member for member in self.members if PurePosixPath(member).name == file_name), None)

    @contextmanager
    def open(self, member: str) -> Iterator[IO[bytes]]:
        if member not in self.members:
            raise FileError(f"the archive has no member {member[:100]!r}")
        info = self._zip.getinfo(member)
        if info.file_size > MAX_TEXT_BYTES:
            raise LimitError(f"the unpacked text passes the limit of {MAX_TEXT_BYTES >> 30}G")
        # The other methods unpack without a bound on memory.
        if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise FormatError("this zip archive is encrypted, or packed by a method other than deflate")
        try:
            if info.header_offset < 0:
                raise EOFError
            with self._zip.open(info) as stream:
                yield stream
        except _DAMAGE:
            raise FormatError("this zip archive is damaged or cut short") from None
