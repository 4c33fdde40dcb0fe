"""Find a rule by a name that is no spelling. The name is one file's, so it never leads out of the folders.

The readers of rule files and the built-in tables are imported only when they are needed, since a nickname such as
`HighLife` passes through here too.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, TYPE_CHECKING

from hashlife.errors import LimitError, RuleError, about_file
from hashlife.rules import families
from hashlife.rules.transitions import Transitions
from hashlife_rle.text import text_blocks, visible

if TYPE_CHECKING:
    from hashlife.rules.rule_file import RuleFile

ArchiveLookup = Callable[[str], "RuleFile | None"]
"""It returns the rule file of that name in a pattern's own archive."""

SUFFIXES = (".rule", ".table", ".tree")
MOST_BYTES = 16 << 20
"""A rule file may be so long. That is many times the longest published one, and is read in seconds."""

_FILE_NAME = re.compile(r"[\w+-][-\w+.,'()=]{0,199}")
_GOLLYS_FOLDERS = (
    "~/.golly/Rules",
    "~/Library/Application Support/Golly/Rules",
    "~/AppData/Roaming/Golly/Rules",
    "/usr/share/golly/Rules",
    "/usr/local/share/golly/Rules",
    "/Applications/Golly/Rules",
)


def find(name: str, packed_with: ArchiveLookup | None, beside: Path | None, has_own_file: bool = False) -> Transitions:
    """Return the rule of that name. Errors complete a sentence that begins with the rule.

    The search goes through the pattern's archive, the user's folders, the pattern's own folder, the nicknames and
    built-in tables, and last an installed Golly. `has_own_file` says that a file without a table came with the name.
    """
    folders = _users_folders()
    if beside:
        folders.append(beside)
    lenders: list[RuleFile] = []
    found = _first_table(_rule_files(name, packed_with, folders), lenders) or _built_in(name)
    if not found and (installed := _first_table(_rule_files(name, None, _gollys_folders()), lenders)):
        found = replace(installed, is_installed=True)
    if not found:
        families.parse_with_nicknames(name)  # If the name spells a rule that we do not run, this raises the reason.
        if lenders or has_own_file:
            raise RuleError("is broken: its file has no @TABLE or @TREE section, and no other rule has its name")
        raise _unknown(name, bool(packed_with), folders)
    for lender in reversed(lenders):
        found = lender.lend_looks(found)
    return found


def _users_folders() -> list[Path]:
    chosen = os.environ.get("HASHLIFE_RULES", "").split(os.pathsep)
    return [Path(os.path.expanduser(folder)) for folder in chosen if folder]


def _gollys_folders() -> list[Path]:
    folders = (Path(os.path.expanduser(folder)) for folder in _GOLLYS_FOLDERS)
    return [folder for folder in folders if os.path.isdir(folder)]


def _rule_files(name: str, packed_with: ArchiveLookup | None, folders: list[Path]) -> Iterator["RuleFile"]:
    """Read the files of that name one by one: the archive's, and then those in the folders."""
    if not _FILE_NAME.fullmatch(name):
        return
    if packed_with and (packed := packed_with(name)):
        yield packed
    for folder in folders:
        for suffix in SUFFIXES:
            if os.path.isfile(path := folder / (name + suffix)):
                yield read_path(path)


def _first_table(files: Iterable["RuleFile"], lenders: list["RuleFile"]) -> Transitions | None:
    """Return the first table of the files. The files before it, which have only looks, are added to `lenders`."""
    try:
        for file in files:
            if file.table:
                return file.table
            lenders.append(file)
    except RuleError as error:
        raise RuleError(f"is broken: {error}") from None
    return None


def _built_in(name: str) -> Transitions | None:
    """Return the rule with that nickname, or the built-in table of that name."""
    try:
        if nicknamed := families.parse_with_nicknames(name):
            return nicknamed
    except RuleError:
        return None  # An installed Golly may yet have a table for it.
    from hashlife.rules.built_in import built_in

    return built_in(name)


def _unknown(name: str, has_archive: bool, folders: list[Path]) -> RuleError:
    if not _FILE_NAME.fullmatch(name):
        return RuleError("is unknown; rules are written like B36/S23, 345/2/4 or WireWorld")
    places = ["the archive"] if has_archive else []
    places += [*map(str, folders), "the built-in rules", *map(str, _gollys_folders())]
    return RuleError(f"is unknown: there is no {name}.rule in {', '.join(places)}; --rules names another folder")


def read_path(path: Path) -> "RuleFile":
    """Read the rule file at a path. The rule is named after the file."""
    with about_file(path), path.open("rb") as file:
        if not _FILE_NAME.fullmatch(path.stem):
            raise RuleError("a rule's name must be letters, digits and hyphens, so rename the file")
        return read(file, path.stem)


def read(stream: IO[bytes], name: str) -> "RuleFile":
    """Read a rule file from a stream, and give the rule that name."""
    from hashlife.rules import rule_file

    parts = []
    size = 0
    with text_blocks(stream) as blocks:
        for block in blocks:
            size += len(block)
            if size > MOST_BYTES:
                raise LimitError(f"a rule file passes the limit of {MOST_BYTES >> 20}M")
            parts.append(block)
    if "\0" in parts[0]:
        raise RuleError("this is UTF-16 or binary data; save the rule as UTF-8 text")
    lines = "".join(parts).rstrip().split("\n")
    if lines == [""]:
        raise RuleError("the file is empty")
    return rule_file.parse([visible(line) for line in lines], name)
