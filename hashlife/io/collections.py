"""Go through the sources that hold many patterns: folders, archives, lists and logs.

Every file is treated alike, whether it is named, lies in a folder or an archive, or comes as a stream. That is why the
same patterns give the same rows however they come.
"""

import glob
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from hashlife.errors import FileError, HashlifeError, RuleError, about_file
from hashlife.io import locations, sources
from hashlife.io.locations import Location, RulePlaces
from hashlife.io.save import PathLike, as_path
from hashlife.rule import Rule
from hashlife.rules import families
from hashlife.runtime.limits import memory_cap
from hashlife_rle import layout, logs
from hashlife_rle.layout import Layout
from hashlife_rle.limits import require_memory
from hashlife_rle.lists import Excerpt
from hashlife_rle.text import from_start, is_archive


class Item(NamedTuple):
    """This is one pattern of a batch, not yet read."""

    name: str
    """It is a source that leads back to the pattern, unless that came from a stream and has no short form."""
    content: str | bytes | IO[bytes] | HashlifeError | None = None
    """None means that the pattern is read from its `name`. A stream is open only until the next item is asked for."""
    line: int | None = None
    """In a list or a log, this is the number of the pattern's first line."""
    path: tuple[str, ...] = ()
    """These names lead to its file from the folder or archive that was given. An archive counts as a folder."""
    rule_places: RulePlaces = locations.NOWHERE

    @property
    def is_open(self) -> bool:
        return hasattr(self.content, "read")

    @property
    def is_row_of_list(self) -> bool:
        """This says whether the pattern is written out in its name."""
        return self.line is not None and self.name == self.content

    def in_memory(self) -> "Item":
        """Return an item that can be kept, or sent to another process."""
        if self.content is None or isinstance(self.content, str | bytes | HashlifeError):
            return self
        size = self.content.seek(0, os.SEEK_END)
        require_memory(size, memory_cap())
        self.content.seek(0)
        return self._replace(content=self.content.read())

    def read(self, rule: Rule | str | None) -> sources.Found:
        """Read the pattern. `rule` replaces its own."""
        if self.content is None:
            return sources.read(self.name, rule)
        if isinstance(self.content, HashlifeError):
            raise self.content
        if isinstance(self.content, str | bytes):
            return sources.from_text(self.content, rule, self.rule_places, self.line or 1)
        return sources.from_stream(self.content, rule)


def _ignore(name: str) -> None:
    pass


@dataclass(frozen=True)
class Gatherer:
    """This goes through sources and yields their patterns as items.

    What cannot be looked into is one item, and reading that says what is wrong.
    """

    prefers_lists: bool = False
    """This says whether a text that reads both as one pattern and as a list is a list, if it is given by itself."""
    on_passed_over: Callable[[str], None] = _ignore
    """It is told the name of each script, picture or note in a folder or an archive."""
    left_out: Path | None = None
    """This folder is not entered."""

    def items(self, source: PathLike | IO[bytes]) -> Iterator[Item]:
        """Yield the patterns of a path, of anything else that `load` takes, or of a stream."""
        if not isinstance(source, str | os.PathLike) and hasattr(source, "read"):
            with sources.named_in_errors(source):
                yield from self._in_stream(sources.describe(source), layout.as_bytes_stream(source))
            return
        path = as_path(source)
        name = os.fspath(source) if isinstance(source, os.PathLike) else str(source)
        if os.path.isdir(path):
            yield from _at_least_one(self._in_folder(path), name)
        elif os.path.exists(path) and not os.path.isfile(path):  # It is a pipe, which can be read only once.
            with about_file(name), path.open("rb") as pipe:
                yield from self._in_stream(name, pipe)
        elif location := Location.of(path):
            yield from self._at_location(name, location, ())
        else:
            yield Item(name)

    def _in_folder(self, folder: Path) -> Iterator[Item]:
        seen = {identity(self.left_out)} if self.left_out and self.left_out.is_dir() else set()
        for file in _files_under(folder, seen):
            if self._may_be_pattern(str(file)):
                yield from self._at_location(str(file), Location(file), file.relative_to(folder).parts)

    def _may_be_pattern(self, name: str) -> bool:
        """Return whether to read a file of a folder or an archive. Rule files go with their patterns, unremarked."""
        file_name = os.path.basename(name)
        if locations.is_companion(file_name):
            self.on_passed_over(name)
            return False
        return not locations.is_rule_file(file_name)

    def _at_location(self, name: str, location: Location, path: tuple[str, ...]) -> Iterator[Item]:
        """Yield the patterns of a file or an archive, or of a member or a folder in an archive."""
        archive = None
        with suppress(HashlifeError, OSError):
            archive = locations.archive_at(location.file)
        if not archive or (location.member and location.member in archive):
            yield from self._in_file(name, location, path)
            return
        prefix = f"{location.member}/" if location.member else ""
        is_empty = True
        for member in archive.members:
            inner = member.removeprefix(prefix)
            member_name = f"{name.rstrip('/')}/{inner}"
            if member.startswith(prefix) and self._may_be_pattern(member_name):
                is_empty = False
                yield from self._in_file(member_name, Location(location.file, member), (*path, *inner.split("/")))
        if is_empty:
            yield Item(name, path=path)

    def _in_file(self, name: str, location: Location, path: tuple[str, ...]) -> Iterator[Item]:
        """Yield the patterns of one file or member. `path` is empty if it was given by itself."""
        kind = Layout.ONE_PATTERN
        with suppress(HashlifeError, OSError), location.open() as stream:
            kind = layout.layout_of(stream, memory_cap(), self.prefers_lists and not path)
        if kind is Layout.ONE_PATTERN:
            yield Item(name, path=path)
            return
        rule_places = location.rule_places()
        try:
            with about_file(name), location.open() as stream:
                for excerpt in layout.excerpts(stream, kind, memory_cap()):
                    is_own_source = kind is Layout.LIST and not _needs_rule_file(excerpt)
                    source = excerpt.text if is_own_source else f"{name}:{excerpt.line}"
                    yield Item(source, excerpt.with_rule_file(), excerpt.line, path, rule_places)
        except HashlifeError as error:
            if not path:
                raise
            yield Item(name, error, path=path)  # It must not spoil the other files.

    def _in_stream(self, name: str, source: IO[bytes]) -> Iterator[Item]:
        """Yield the patterns of what is left of a stream."""
        if not source.seekable() or source.tell():
            source, is_list = layout.peek_for_list(source, self.prefers_lists)
            if is_list:  # It is read as it comes, and so may be of any length.
                for excerpt in layout.excerpts_as_they_come(source):
                    yield Item(excerpt.text, excerpt.text, excerpt.line)
                return
        with from_start(source) as stream:
            if is_archive(stream):
                yield from self._in_streamed_archive(name, stream)
            else:
                kind = layout.layout_of(stream, memory_cap(), self.prefers_lists)
                yield from _streamed_items(Item(name, stream), stream, kind)

    def _in_streamed_archive(self, name: str, packed: IO[bytes]) -> Iterator[Item]:
        """Yield the patterns of an archive that cannot be opened again. Each item holds all that it needs."""
        from hashlife_rle.archive import Archive

        archive = Archive(packed)
        rules = locations.PackedRules(archive, memory_cap())
        members = [member for member in archive.members if self._may_be_pattern(f"{name}/{member}")]
        if not members:
            raise FileError("this zip archive holds no patterns")
        for member in members:
            rule_places = RulePlaces(partial(locations.rule_file_near, rules, member))
            item = Item(f"{name}/{member}", path=tuple(member.split("/")), rule_places=rule_places)
            try:
                with about_file(item.name), archive.open(member) as stream:
                    kind = layout.layout_of(stream, memory_cap(), prefers_list=False)
                    for found in _streamed_items(item._replace(content=stream), stream, kind):
                        yield found.in_memory()
            except HashlifeError as error:
                yield item._replace(content=error)


def _streamed_items(whole: Item, stream: IO[bytes], kind: Layout) -> Iterator[Item]:
    """Yield the patterns of a stream, given the item that it is if it holds only one."""
    if kind is Layout.ONE_PATTERN:
        yield whole
        return
    for excerpt in layout.excerpts(stream, kind, memory_cap()):
        name = _name_without_file(excerpt, kind, whole.name)
        yield whole._replace(name=name, content=excerpt.with_rule_file(), line=excerpt.line)


def _name_without_file(excerpt: Excerpt, kind: Layout, stream_name: str) -> str:
    """Return a source for a pattern of a stream, which cannot be opened again. If it can, it serves as its own."""
    one_line = excerpt.text if kind is Layout.LIST else logs.on_one_line(excerpt.text)
    return one_line if one_line and not excerpt.rule_lines else f"{stream_name}:{excerpt.line}"


def _needs_rule_file(excerpt: Excerpt) -> bool:
    """Return whether a row of a list gives its rule by a name, which a rule file near the list may define."""
    if not excerpt.rule:
        return False
    try:
        return bool(excerpt.rule_lines) or families.parse(excerpt.rule.partition(":")[0]) is None
    except RuleError:
        return True


def _at_least_one(items: Iterator[Item], folder: str) -> Iterator[Item]:
    first = next(items, None)
    if first is None:
        raise FileError(f"there are no files of patterns in {folder}")
    yield first
    yield from items


def matching(source: str) -> list[str]:
    """Return the files that a wildcard stands for, since Windows leaves that to the program. Other text stays."""
    if os.path.lexists(source):
        return [source]
    return sorted(glob.glob(source.replace("[", "[[]"))) or [source]


def _files_under(folder: Path, seen: set[tuple[int, int]]) -> Iterator[Path]:
    """Yield a folder's files by name, and then those of its subfolders.

    Hidden names are passed over. So are the folders already `seen`, to which a link may lead back.
    """
    with about_file(folder):
        seen.add(identity(folder))
        inside = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    yield from (path for path in inside if path.is_file())
    for path in inside:
        if path.is_dir() and identity(path) not in seen:
            yield from _files_under(path, seen)


def identity(path: Path) -> tuple[int, int]:
    """Return what is the same for all paths that lead to one file or folder."""
    status = path.stat()
    return status.st_dev, status.st_ino
