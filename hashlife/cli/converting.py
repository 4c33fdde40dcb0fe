"""Do the work of `convert`, without ever replacing a file that the user did not mean to replace."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from hashlife.api import loading
from hashlife.cli import patterns
from hashlife.cli.notices import BAD_INPUT, PassedOver, note, report
from hashlife.errors import FileError, HashlifeError, about_file
from hashlife.io import save, sources
from hashlife.io.collections import Gatherer, Item, identity
from hashlife.io.locations import Location
from hashlife.pattern import Pattern
from hashlife_rle.reading import holds_pattern


@dataclass(frozen=True)
class Changes:
    """These are the changes that the options ask for, in the order in which they are made."""

    rule: str | None
    crop: tuple[int, int, int, int] | None
    flip: str | None
    degrees: int
    shift: tuple[int, int] | None

    def moved(self, pattern: Pattern) -> Pattern:
        """Return a pattern cropped, flipped, rotated and shifted. It has been read under the rule already."""
        if self.crop:
            pattern = pattern.crop(self.crop)
        if self.flip == "x":
            pattern = pattern.flip_x()
        elif self.flip == "y":
            pattern = pattern.flip_y()
        if self.degrees:
            pattern = pattern.rotate(self.degrees)
        if self.shift:
            pattern = pattern.shift(*self.shift)
        return pattern


def into_file(source: str, destination: patterns.Destination, force: bool, changes: Changes) -> None:
    """Convert one pattern to a file or to standard output."""
    original = patterns.read(source, changes.rule)
    with about_file(source):
        pattern = changes.moved(original)
    if destination.path and os.path.isfile(destination.path) and not force:
        _refuse_accident(source, destination.path, [original, pattern], "position" not in destination.format.lacks)
    destination.write(pattern)


def _refuse_accident(source: str, target: Path, known: list[Pattern], keeps_position: bool) -> None:
    """Refuse to replace the file that the source is only a part of, or the second of two that a wildcard gave."""
    location, line = sources.locate(save.as_path(source))
    if location is None or not os.path.isfile(location.file):
        return
    if location.file.samefile(target):
        if location.member or line is not None:
            raise FileError(f"{target} holds more than {source}, and the rest would be lost; --force replaces it")
    elif location.file.suffix.lower() == target.suffix.lower() and _holds_something_else(target, known, keeps_position):
        raise FileError(
            f"{target} holds another pattern, and a wildcard such as *{target.suffix} may have named it; "
            "--force replaces it, and a folder as OUT takes several patterns"
        )


def holds_several(source: str) -> bool:
    """Return whether a source is a folder, or is an archive, a list or a log with more than one pattern."""
    path = save.as_path(source)
    if os.path.isdir(path):
        return True
    location = Location.of(path)
    if location is None or not os.path.isfile(location.file):  # A pipe can be read only once.
        return False
    first_two = list(islice(Gatherer().items(source), 2))
    return len(first_two) == 2


def _holds_something_else(path: Path, known: list[Pattern], keeps_position: bool) -> bool:
    """Return whether replacing a file would lose a pattern, or notes, that none of the known patterns has."""
    try:
        present = loading.load(path)
    except HashlifeError:  # It may only need a rule file, more memory or a repair.
        with about_file(path), path.open("rb") as file:
            return holds_pattern(file)
    return not any(_says_no_more(present, pattern, keeps_position) for pattern in known)


def _says_no_more(present: Pattern, pattern: Pattern, keeps_position: bool) -> bool:
    """Return whether a file's present pattern has the cells of another, and no generation or note that that lacks."""
    if not keeps_position:
        present = present.at(0, 0)
        pattern = pattern.at(0, 0)
    return (
        present == pattern
        and present.generation in (0, pattern.generation)
        and present.name in (None, pattern.name)
        and present.author in (None, pattern.author)
        and set(present.comments) <= set(pattern.comments)
    )


class IntoFolder:
    """This converts many patterns into a folder. A bad one is reported, and spoils no other."""

    def __init__(self, folder: Path, format_name: str, pack: bool, force: bool, changes: Changes) -> None:
        self._folder = folder
        self._format_name = format_name
        self._suffix = save.format_named(format_name).suffixes[0]
        if pack:
            self._suffix += ".gz"
        self._force = force
        self._changes = changes
        self._owners: dict[tuple[int, int], str] = {}
        """Each file that this run reads or writes belongs to one pattern. Even `--force` gives it to no other."""

    def convert(self, arguments: list[str]) -> None:
        """Convert all the patterns of the arguments, and exit with code 1 if any has failed."""
        passed_over = PassedOver()
        # All are listed first, so that what we write is never taken for input.
        jobs = list(self._jobs(arguments, Gatherer(on_passed_over=passed_over.add, left_out=self._folder)))
        failed = []
        for item, target in jobs:
            try:
                self._convert_one(item, target)
            except HashlifeError as error:
                report(error)
                failed.append(item.name)
        passed_over.tell()
        count = f"converted {len(jobs) - len(failed)} of {len(jobs)}"
        note(f"{count}; failed: {', '.join(failed)}" if failed else count)
        if failed:
            sys.exit(BAD_INPUT)

    def _jobs(self, arguments: list[str], gatherer: Gatherer) -> Iterator[tuple[Item, Path]]:
        """Yield each pattern once, with the file that it goes into. Note who owns the files that are read."""
        seen: set[str] = set()
        for source in dict.fromkeys(arguments):
            for item in patterns.items_of(source, gatherer, is_alone=len(arguments) == 1):
                if item.content is None and item.name in seen:
                    continue
                seen.add(item.name)
                self._note_input(save.as_path(source).joinpath(*item.path), item)
                *subfolders, stem = _names_of_target(source, item)
                yield item.in_memory(), self._folder.joinpath(*subfolders, stem + self._suffix)

    def _note_input(self, path: Path, item: Item) -> None:
        """Note who owns the file that an item is read from. A file of several patterns belongs to none of them."""
        location, line = sources.locate(path)
        if location and os.path.isfile(location.file):
            is_whole_file = not (location.member or item.line) and line is None
            self._owners.setdefault(identity(location.file), item.name if is_whole_file else str(location.file))

    def _convert_one(self, item: Item, target: Path) -> None:
        """Write one pattern, unless its target is taken, or is there already and `--force` was not given."""
        pattern = loading.load_item(item, self._changes.rule)
        with about_file(item.name):
            pattern = self._changes.moved(pattern)
        if os.path.exists(target):
            owner = self._owners.get(identity(target), item.name)
            if owner != item.name:
                raise FileError(f"{item.name}: {target} is taken by {owner}")
        if os.path.lexists(target) and not self._force:
            raise FileError(f"{item.name}: {target} is there already; --force replaces it")
        with about_file(target.parent):
            target.parent.mkdir(parents=True, exist_ok=True)
        is_like_home = str(target).startswith("~")
        patterns.Destination(str(target.absolute() if is_like_home else target), self._format_name).write(pattern)
        self._owners[identity(target)] = item.name


def _names_of_target(source: str, item: Item) -> list[str]:
    """Return the subfolders and the stem of the file that a pattern goes into.

    An archive is like a folder of its name. So is a list or a log, whose patterns are named by their lines' numbers.
    """
    path = save.as_path(source)
    location, line = sources.locate(path)
    if location is None and not item.path and not item.line:  # The source is a name, or the pattern's own text.
        return [_stem(source.replace("/", "_"))]
    if line is not None:
        return [_stem(path.name.rpartition(":")[0]), str(line)]
    is_container = item.path or item.line
    names = []
    if not os.path.isdir(path) and not (source == patterns.STANDARD_STREAM and is_container):
        names.append(path.stem if item.path else _stem(path.name))
    for depth, name in enumerate(item.path, 1):
        if depth == len(item.path):
            name = _stem(name)
        elif os.path.isfile(path.joinpath(*item.path[:depth])):
            name = Path(name).stem
        names.append(name)
    if item.line:
        names.append(str(item.line))
    # In a member's name, a colon could stand for a drive on Windows.
    is_member = bool(item.path) and not os.path.isfile(path.joinpath(*item.path))
    return [name.replace(":", "_") for name in names] if is_member else names


def _stem(name: str) -> str:
    """Return a file's name without `.gz`, and without a suffix that stands for a format or for any text."""
    path = Path(name)
    if save.is_packed(path):
        path = Path(path.stem)
    has_known_suffix = save.format_of(path) or path.suffix in (".txt", ".csv", ".log")
    return path.stem if has_known_suffix else path.name
