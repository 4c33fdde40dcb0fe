"""Bytes to text: unpack gzip, decode, unify line ends, and hand it out in blocks with line numbers."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np

from hashlife_rle.digits import Bytes
from hashlife_rle.errors import FormatError, LimitError
from hashlife_rle.limits import MAX_LINE_BYTES, MAX_TEXT_BYTES

BLOCK = 1 << 18
GZIP_MAGIC = b"\x1f\x8b"
# What web pages and editors leave in text without showing it. Length is kept, so places stay valid.
_UNSEEN = str.maketrans(dict.fromkeys("\xa0\xad\u2002\u2003\u2009\u200b\u200c\u200d\u202f\u2060\ufeff\udca0", " "))


class Text:
    """Text that is consumed from the front. Blocks end at line ends, unless a line is very long."""

    def __init__(self, blocks: Iterator[str], line: int = 1) -> None:
        self._blocks, self._block, self._place = blocks, "", 0
        self.line = line
        """The number of the line that comes next."""

    def peek(self) -> str:
        """The next line, with its line end if it has one. Empty when the text is over."""
        if self._place == len(self._block):
            self._block, self._place = next(filter(None, self._blocks), ""), 0
        return self._block[self._place : self._block.find("\n", self._place) + 1 or None]

    def skip(self, taken: str) -> None:
        """Pass over the start of what `peek` gave."""
        self._place += len(taken)
        self.line += taken.count("\n")

    def lines(self) -> Iterator[tuple[int, str]]:
        while line := self.peek():
            number = self.line
            self.skip(line)
            yield number, _whole(line, number).rstrip("\n")

    def blocks(self, whole_lines: bool = True) -> Iterator[tuple[int, str]]:
        """The rest, as blocks with the numbers of their first lines."""
        while self.peek():
            number, block = self.line, self._block[self._place :]
            self.skip(block)
            yield number, _whole(block, self.line) if whole_lines else block


def _whole(text: str, line: int) -> str:
    if len(text) >= MAX_LINE_BYTES and max(map(len, text.split("\n"))) >= MAX_LINE_BYTES:
        raise LimitError(f"line {line} is longer than the limit of {MAX_LINE_BYTES >> 20}M")
    return text


def visible(text: str) -> str:
    """Turn what cannot be seen into plain spaces."""
    return text if text.isascii() else text.translate(_UNSEEN)


def as_bytes(text: str) -> Bytes:
    """One byte for each character; those outside ASCII become `?`."""
    return np.frombuffer(visible(text).encode("ascii", "replace"), np.uint8)


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


@contextmanager
def from_start(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """What is left of a stream, as one that can be read again and again."""
    if stream.seekable() and not stream.tell():
        yield stream
        return
    with SpooledTemporaryFile(32 << 20) as spool:
        for chunk in _limited_chunks(stream):
            spool.write(chunk)
        spool.seek(0)
        yield spool


@contextmanager
def text_blocks(stream: IO[bytes]) -> Iterator[Iterator[str]]:
    """Everything is measured before anything is parsed, so that too much is refused at once."""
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
    while chunk := stream.read(1 << 20):
        size += len(chunk)
        if size > MAX_TEXT_BYTES:
            raise LimitError(f"the unpacked text passes the limit of {MAX_TEXT_BYTES >> 30}G")
        yield chunk


def _cut_at_line_ends(stream: IO[str]) -> Iterator[str]:
    rest = ""
    while chunk := stream.read(BLOCK):
        text = rest + chunk
        # A last CR or two may be the start of a line end that the next chunk completes.
        held = 2 if text.endswith("\r\r") else int(text.endswith("\r"))
        text, rest = _unify(text[: len(text) - held]), text[len(text) - held :]
        cut = text.rfind("\n") + 1 or (len(text) if len(text) >= MAX_LINE_BYTES else 0)
        rest = text[cut:] + rest
        if cut:
            yield text[:cut]
    yield _unify(rest).rstrip("\x1a")  # DOS ended files with Ctrl-Z.


def _unify(text: str) -> str:
    """CR CR LF is one line end: it is what a second conversion to Windows leaves."""
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
