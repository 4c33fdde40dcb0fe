"""Tell whether a text holds one pattern, a list or a log, and hand out the patterns of the last two."""

import io
import re
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from enum import Enum, auto
from functools import partial
from itertools import chain
from typing import IO, TYPE_CHECKING

from hashlife_rle import lists, logs
from hashlife_rle.errors import FormatError, HashlifeError
from hashlife_rle.limits import MAX_LINE_BYTES
from hashlife_rle.lists import Excerpt
from hashlife_rle.rule_sections import RuleCutter, RuleSection
from hashlife_rle.text import BLOCK, GZIP_MAGIC, ZIP_MAGICS, TextReader, encode, text_blocks

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_BYTES_JUDGED = 1 << 20
"""This holds the first lines of any likely list, and spares reading all of a large file."""

_NAME_OF_RULE = r"(?im)(?:rule\s*=\s*|^#r\s+|^x[spq][0-9]+_\w+/)([^\s:,]+)"
"""This finds a rule's name in a header, on a `#R` line or after an apgcode."""


class Layout(Enum):
    """This says how many patterns a text holds, and how they are set out in it."""

    ONE_PATTERN = auto()
    """So is any text that we cannot make sense of. Reading it says what is wrong."""
    LIST = auto()
    LOG = auto()


def layout_of(stream: IO[bytes], memory: int, prefers_list: bool) -> Layout:
    """Return the layout of a stream, and leave that at its start.

    `prefers_list` decides about a text that reads both as one pattern and as a list.
    """
    head = stream.read(_BYTES_JUDGED)
    stream.seek(0)
    is_list = _is_list(stream if head.startswith(GZIP_MAGIC) else io.BytesIO(head), prefers_list)
    stream.seek(0)
    if is_list:
        return Layout.LIST
    with suppress(HashlifeError):
        if logs.is_log(stream, memory):
            return Layout.LOG
    return Layout.ONE_PATTERN


def _is_list(stream: IO[bytes], when_in_doubt: bool) -> bool:
    with suppress(HashlifeError), text_blocks(stream) as blocks:
        return lists.is_list(TextReader(RuleCutter().without_rules(blocks)).lines(), when_in_doubt)
    return False


def excerpts(stream: IO[bytes], kind: Layout, memory: int) -> Generator[Excerpt, None, None]:
    """Yield the patterns of a list or a log. Each comes with any rule file of the text that it names."""
    sections = _rule_sections(stream)
    with text_blocks(stream) as whole_text:
        blocks = RuleCutter().without_rules(whole_text)
        found = lists.excerpts(TextReader(blocks).lines()) if kind is Layout.LIST else logs.excerpts(blocks, memory)
        yield from _with_rule_files(found, sections) if sections else found


def _rule_sections(stream: IO[bytes]) -> list[RuleSection]:
    """Return the rule files in a stream, and leave that at its start."""
    cutter = RuleCutter()
    with text_blocks(stream) as blocks:
        for _ in cutter.without_rules(blocks):
            pass
    stream.seek(0)
    return cutter.sections


def _with_rule_files(found: Iterator[Excerpt], sections: list[RuleSection]) -> Iterator[Excerpt]:
    """Give each pattern the rule file that it names. Of several, it gets the nearest on the side where they stand."""
    rules_come_first = None
    for excerpt in found:
        if rules_come_first is None:
            rules_come_first = sections[0].line < excerpt.line
        names = re.findall(_NAME_OF_RULE, excerpt.text)
        named = [section for section in sections if section.name in names]
        above = [section for section in reversed(named) if section.line < excerpt.line]
        below = [section for section in named if section.line >= excerpt.line]
        nearest_first = above + below if rules_come_first else below + above
        yield excerpt._replace(rule_lines=nearest_first[0].lines) if nearest_first else excerpt


def excerpt_at(stream: IO[bytes], line: int, memory: int) -> Excerpt:
    """Return the pattern of a list or a log that stands on a line. That may be any of its lines."""
    is_list = layout_of(stream, memory, prefers_list=True) is Layout.LIST
    with closing(excerpts(stream, Layout.LIST if is_list else Layout.LOG, memory)) as found:
        for excerpt in found:
            if excerpt.line > line:
                break
            if line <= excerpt.line + excerpt.later_lines:
                return excerpt
    raise FormatError("no pattern of a list or a log stands here", line)


def peek_for_list(pipe: IO[bytes], prefers_list: bool) -> tuple[IO[bytes], bool]:
    """Return a stream of all that is left of a pipe, and whether that is a list which can be read as it comes."""
    head = pipe.read(_BYTES_JUDGED)
    is_packed = head.startswith((GZIP_MAGIC, *ZIP_MAGICS))
    has_rule_file = b"@RULE" in head  # The rows above it may need it, so the text must be read twice.
    is_list = not is_packed and not has_rule_file and _is_list(io.BytesIO(head), prefers_list)
    rest = iter(partial(pipe.read, BLOCK), b"")
    return _stream_of(chain([head], rest)), is_list


def excerpts_as_they_come(pipe: IO[bytes]) -> Iterator[Excerpt]:
    """Yield the patterns of a list of any length."""
    decoded = io.TextIOWrapper(pipe, "utf-8-sig", "surrogateescape")
    lines = iter(partial(decoded.readline, MAX_LINE_BYTES), "")
    return lists.excerpts(TextReader(lines).lines())


def as_bytes_stream(stream: IO[bytes] | IO[str]) -> IO[bytes]:
    """Return a stream of bytes for a stream of either bytes or text."""
    if isinstance(stream, io.TextIOBase):
        return _stream_of(map(encode, iter(partial(stream.read, BLOCK), "")))
    return stream  # type: ignore[return-value]


def _stream_of(chunks: Iterator[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Chunks(chunks))


class _Chunks(io.RawIOBase):
    """This stream gives the bytes that an iterator yields."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._chunk = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        count = self._chunk.readinto(buffer)
        if not count:
            self._chunk = io.BytesIO(next(self._chunks, b""))
            count = self._chunk.readinto(buffer)
        return count
