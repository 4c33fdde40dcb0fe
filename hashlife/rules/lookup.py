"""Find a table by its name. The name is one file's, so it never leads out of the folders."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

from hashlife.errors import LimitError, RuleError, about_file
from hashlife.rules import rule_file
from hashlife.rules.built_in import built_in
from hashlife.rules.table import Table
from hashlife_rle.text import text_blocks, visible

SUFFIXES = (".rule", ".table", ".tree")
MOST_BYTES = 16 << 20
_NAME = re.compile(r"[\w+-][-\w+.,'()=]{0,199}")
_GOLLYS_FOLDERS = ["~/.golly/Rules", "~/Library/Application Support/Golly/Rules", "~/AppData/Roaming/Golly/Rules"]
_GOLLYS_FOLDERS += ["/usr/share/golly/Rules", "/usr/local/share/golly/Rules", "/Applications/Golly/Rules"]


def find(name: str, packed_with: Callable[[str], Table | None] | None, beside: Path | None) -> Table:
    """`packed_with` looks in the pattern's own archive. Errors complete a sentence that begins with the rule."""
    if not _NAME.fullmatch(name):
        raise RuleError("is unknown; rules are written like B36/S23, 345/2/4 or WireWorld")
    chosen = [Path(folder).expanduser() for folder in os.environ.get("HASHLIFE_RULES", "").split(os.pathsep) if folder]
    folders, gollys = [*chosen, *filter(None, [beside])], [Path(os.path.expanduser(path)) for path in _GOLLYS_FOLDERS]
    try:
        if table := (packed_with and packed_with(name)) or next(_in_folders(name, folders), None) or built_in(name):
            return table
        if table := next(_in_folders(name, gollys), None):
            return replace(table, is_installed=True)
    except RuleError as error:
        raise RuleError(f"is broken: {error}") from None
    places = [
        *["the archive"] * bool(packed_with),
        *map(str, folders),
        "the built-in rules",
        *map(str, filter(os.path.isdir, gollys)),
    ]
    raise RuleError(f"is unknown: there is no {name}.rule in {', '.join(places)}; --rules names another folder")


def _in_folders(name: str, folders: list[Path]) -> Iterator[Table]:
    paths = (folder / (name + suffix) for folder in folders for suffix in SUFFIXES)
    return (read_path(path) for path in paths if os.path.isfile(path))


def read_path(path: Path) -> Table:
    with about_file(path), path.open("rb") as file:
        if not _NAME.fullmatch(path.stem):
            raise RuleError("a rule's name must be letters, digits and hyphens, so rename the file")
        return read(file, path.stem)


def read(stream: IO[bytes], name: str) -> Table:
    parts, size = [], 0
    with text_blocks(stream) as blocks:
        for block in blocks:
            if (size := size + len(block)) > MOST_BYTES:
                raise LimitError(f"a rule file passes the limit of {MOST_BYTES >> 20}M")
            parts.append(block)
    if "\0" in parts[0]:
        raise RuleError("this is UTF-16 or binary data; save the rule as UTF-8 text")
    return rule_file.parse([visible(line).strip() for line in "".join(parts).rstrip().split("\n")], name)
