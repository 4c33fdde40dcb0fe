"""Sources that hold many patterns: folders, archives, and lists with one pattern on each line."""

import glob
import io
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from hashlife.errors import FileError, HashlifeError, about_file
from hashlife.io.save import PathLike, as_path
from hashlife.io.sources import describe, named_in_errors
from hashlife_rle.archive import Archive, is_archive
from hashlife_rle.formats.apgcode import ANY_CODE
from hashlife_rle.limits import MAX_LINE_BYTES
from hashlife_rle.text import Text, from_start, text_blocks, visible

_WHOLE_PATTERN = re.compile(rf"[0-9.bo$A-Xp-y]*!|{ANY_CODE.pattern}")
_LINES_JUDGED = 20
_LARGEST_JUDGED = 1 << 20


class Item(NamedTuple):
    name: str
    """It leads back to the pattern."""
    source: PathLike = ""
    text: str | bytes | IO[bytes] | None = None
    """If the pattern has no source of its own. A stream is open only until the next item is asked for."""
    line: int | None = None

    @property
    def is_open(self) -> bool:
        return hasattr(self.text, "read")

    def in_memory(self) -> "Item":
        return self._replace(text=self.text.read()) if self.is_open else self  # type: ignore[union-attr]


def items(source: PathLike | IO[bytes]) -> Iterator[Item]:
    """What cannot be looked into is one item, and loading that says what is wrong."""
    if hasattr(source, "read"):
        yield from _in_stream(source)  # type: ignore[arg-type]
        return
    path = as_path(source)
    if not os.path.isdir(path):
        yield from _in_file(os.fspath(source))
    elif files := list(files_under(path, set())):
        yield from (item for file in files for item in _in_file(str(file)))
    else:
        raise FileError(f"there are no files in {source}")


def _in_file(name: str) -> Iterator[Item]:
    if inside := members(name):
        yield from (Item(member, member) for member in inside)
    elif os.path.isfile(path := as_path(name)) and os.access(path, os.R_OK):
        with about_file(name), open(path, "rb") as file:
            yield from listed(file) if _is_list(file) else [Item(name, name)]
    else:
        yield Item(name, name)


def _in_stream(source: IO[bytes]) -> Iterator[Item]:
    with (
        named_in_errors(source),
        from_start(io.BytesIO(source.read().encode()) if isinstance(source, io.TextIOBase) else source) as stream,
    ):
        yield from listed(stream) if _is_list(stream) else [Item(describe(source), text=stream)]


def _is_list(stream: IO[bytes]) -> bool:
    """Whether two of its first lines are whole patterns, and none is a header. The stream is left at its start."""
    start, first = stream.read(_LARGEST_JUDGED), []
    stream.seek(0)
    with suppress(HashlifeError), text_blocks(stream if start.startswith(b"\x1f\x8b") else io.BytesIO(start)) as blocks:
        first = [item.name for item in islice(_lines(Text(blocks)), _LINES_JUDGED)]
    stream.seek(0)
    return sum(map(bool, map(_WHOLE_PATTERN.fullmatch, first))) > 1 and not any("=" in line for line in first)


def listed(stream: IO[bytes]) -> Iterator[Item]:
    """Empty lines and comments are passed over. A pipe is read as it comes, and may be of any length."""
    if isinstance(stream, io.TextIOBase) or not stream.seekable():
        text = stream if isinstance(stream, io.TextIOBase) else io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape")
        yield from _lines(Text(iter(partial(text.readline, MAX_LINE_BYTES), "")))
    else:
        with text_blocks(stream) as blocks:
            yield from _lines(Text(blocks))


def _lines(text: Text) -> Iterator[Item]:
    for number, line in text.lines():
        if (line := visible(line).strip()) and not line.startswith("#"):
            yield Item(line, text=line, line=number)


def members(name: str) -> list[str]:
    """The sources of the patterns in an archive. There are none if it is no archive, or cannot be read."""
    with suppress(HashlifeError, OSError):
        if os.path.isfile(path := as_path(name)):
            with open(path, "rb") as file:
                return [f"{name}/{member}" for member in Archive(file).patterns] if is_archive(file) else []
    return []


def matching(source: str) -> list[str]:
    """Windows leaves wildcards to the program."""
    return (not os.path.lexists(source) and sorted(glob.glob(source.replace("[", "[[]")))) or [source]


def files_under(folder: Path, seen: set[tuple[int, int]]) -> Iterator[Path]:
    """Hidden names are passed over, and so are folders already `seen`, to which a link may lead back."""
    with about_file(folder):
        seen.add(identity(folder))
        inside = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    yield from (path for path in inside if path.is_file())
    for path in inside:
        if path.is_dir() and identity(path) not in seen:
            yield from files_under(path, seen)


def identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
