"""Turn bytes into text: unpack gzip, decode, unify line ends, and hand it out in blocks with line numbers."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO

import numpy as np

from hashlife_rle.digits import Bytes
from hashlife_rle.errors import FormatError, LimitError
from hashlife_rle.limits import MAX_LINE_BYTES, MAX_TEXT_BYTES

BLOCK = 1 << 18
"""Text is handed out in blocks of about this many letters, which are enough for numpy to work at full speed."""

GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGICS = (b"PK\3\4", b"PK\5\6")
"""A zip archive begins with its first member or, if it is empty, with the end of its index."""

_UNSEEN = str.maketrans(dict.fromkeys("\xa0\xad\u2002\u2003\u2009\u200b\u200c\u200d\u202f\u2060\ufeff\udca0", " "))
"""Web pages and editors leave these in text without showing them. Each becomes one space, so places stay valid."""

_CHUNK_BYTES = 1 << 20
_MOST_BYTES_IN_MEMORY = 32 << 20
"""A stream that cannot be read twice is copied: into memory up to this size, and beyond it into a temporary file."""


class TextReader:
    """This hands out a text by lines or by blocks. A block ends at a line end, unless a line is very long."""

    def __init__(self, blocks: Iterator[str], line: int = 1) -> None:
        self._blocks = blocks
        self._block = ""
        self._place = 0
        self.line = line
        """This is the number of the line that comes next."""

    def peek(self) -> str:
        """Return the next line, with its line end if it has one. It is empty when the text is over."""
        if self._place == len(self._block):
            self._block = next(filter(None, self._blocks), "")
            self._place = 0
        line_end = self._block.find("\n", self._place)
        if line_end < 0:
            return self._block[self._place :]
        return self._block[self._place : line_end + 1]

    def skip(self, taken: str) -> None:
        """Pass over the start of what `peek` gave."""
        self._place += len(taken)
        self.line += taken.count("\n")

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield the number and the text of each line that is left, without its line end."""
        while line := self.peek():
            number = self.line
            self.skip(line)
            yield number, _whole(line, number).rstrip("\n")

    def blocks(self, whole_lines: bool = True) -> Iterator[tuple[int, str]]:
        """Yield the rest in blocks, each with the number of its first line. `whole_lines` refuses too long a line."""
        while self.peek():
            number = self.line
            block = self._block[self._place :]
            self.skip(block)
            yield number, _whole(block, self.line) if whole_lines else block


def _whole(text: str, line: int) -> str:
    """Return the text, unless it has a line so long that it was cut in two."""
    if len(text) >= MAX_LINE_BYTES and max(map(len, text.split("\n"))) >= MAX_LINE_BYTES:
        raise LimitError(f"line {line} is longer than the limit of {MAX_LINE_BYTES >> 20}M")
    return text


def visible(text: str) -> str:
    """Turn what cannot be seen into plain spaces."""
    return text if text.isascii() else text.translate(_UNSEEN)


def as_bytes(text: str) -> Bytes:
    """Return one byte for each character. Those outside ASCII become `?`."""
    return np.frombuffer(visible(text).encode("ascii", "replace"), np.uint8)


def encode(text: str) -> bytes:
    """Return text as UTF-8. Bytes that were no UTF-8 when they were read come back as they were."""
    return text.encode("utf-8", "surrogateescape")


def is_archive(stream: IO[bytes]) -> bool:
    """Return whether a stream holds a zip archive, and not text. It is left at its start."""
    start = stream.read(4)
    stream.seek(0)
    return start in ZIP_MAGICS


@contextmanager
def from_start(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """Give what is left of a stream as one that can be read again and again."""
    if stream.seekable() and not stream.tell():
        yield stream
        return
    from tempfile import SpooledTemporaryFile  # Most runs do not need it, and it is slow to import.

    with SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY) as spool:
        for chunk in _limited_chunks(stream):
            spool.write(chunk)
        spool.seek(0)
        yield spool


@contextmanager
def text_blocks(stream: IO[bytes]) -> Iterator[Iterator[str]]:
    """Give the blocks of a stream's text.

    The whole stream is measured first, so that too much text, or damaged gzip, is refused before any parsing.
    """
    with ExitStack() as stack:
        stream = stack.enter_context(from_start(stream))
        if stream.read(2) == GZIP_MAGIC:
            stream.seek(0)
            stream = stack.enter_context(gzip.GzipFile(fileobj=stream, mode="rb"))  # type: ignore[arg-type]
        stream.seek(0)
        try:
            for _ in _limited_chunks(stream):
                pass
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise FormatError("the gzip data is damaged or cut short") from None
        stream.seek(0)
        decoded = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="")
        stack.callback(decoded.detach)
        yield _cut_at_line_ends(decoded)


def _limited_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    size = 0
    while chunk := stream.read(_CHUNK_BYTES):
        size += len(chunk)
        if size > MAX_TEXT_BYTES:
            raise LimitError(f"the unpacked text passes the limit of {MAX_TEXT_BYTES >> 30}G")
        yield chunk


def _cut_at_line_ends(stream: IO[str]) -> Iterator[str]:
    """Yield a stream's text in blocks of whole lines. Only a line past the limit is cut."""
    rest = ""
    while chunk := stream.read(BLOCK):
        text = rest + chunk
        # A last CR or two may be the start of a line end that the next chunk completes.
        complete = text.removesuffix("\r").removesuffix("\r")
        held = text[len(complete) :]
        text = _unify(complete)
        cut = text.rfind("\n") + 1
        if cut == 0 and len(text) >= MAX_LINE_BYTES:
            cut = len(text)
        rest = text[cut:] + held
        if cut:
            yield text[:cut]
    yield _unify(rest).rstrip("\x1a")  # DOS ended files with Ctrl-Z.


def _unify(text: str) -> str:
    """Return the text with LF for every line end. CR CR LF is one: a second conversion to Windows leaves it."""
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
