"""Where patterns come from: files, streams, text, soup ids and the catalog."""

import io
import os
import re
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from hashlife.errors import ArgumentError, FileError, FormatError, about_file
from hashlife.io import records
from hashlife.io.save import PathLike, as_path
from hashlife.io.soup_ids import encoded, read_id, soup_cells
from hashlife.rule import Rule
from hashlife.runtime.limits import memory_cap
from hashlife_rle import reading
from hashlife_rle.archive import Archive, is_archive
from hashlife_rle.formats.apgcode import ANY_CODE
from hashlife_rle.record import Record
from hashlife_rle.text import encode, from_start
from hashlife_rle.tree import raster

if TYPE_CHECKING:
    from hashlife.rules.rule_file import RuleFile

Found = tuple[Record, Rule]

_SOUP = "soup:"
_PATTERN_TEXT = re.compile(r"(?s:.*\n.*|x\s*=.*|.*!)|[0-9bo]*\$[0-9bo$]*|[0-9]+[bo][0-9bo]*")


def named_in_errors(source: PathLike | IO[bytes]) -> AbstractContextManager[None]:
    return about_file(describe(source))


def from_catalog(name: str) -> Found:
    import hashlife_catalog

    if not (record := _from_catalog(name)):
        raise FileError(f"{name} is not in the catalog{_did_you_mean(hashlife_catalog.near_names(name))}")
    return _from_record(record, None)


def from_text(text: str | bytes, rule: Rule | str | None) -> Found:
    if not isinstance(text, str | bytes):
        raise ArgumentError(f"a pattern's text must be str or bytes, not {type(text).__name__}")
    try:
        data = text if isinstance(text, bytes) else encode(text)
    except UnicodeEncodeError:
        raise FormatError("the text is not valid Unicode") from None
    return _read(io.BytesIO(data), rule)


def from_soup_id(soup_id: str, symmetry: str | None, rule: Rule | str | None) -> Found:
    text, symmetry, own_rule = read_id(soup_id, symmetry)
    tree = raster.from_array(soup_cells([encoded(text)], symmetry)[0], 0, 0, memory_cap())
    return Record(tree, name=" ".join(f"{symmetry} soup {text}".split())), Rule.parse(
        own_rule if rule is None else rule
    )


def read(source: PathLike | IO[bytes], rule: Rule | str | None) -> Found:
    if isinstance(source, io.TextIOBase):
        return from_text(source.read(), rule)
    if hasattr(source, "read"):
        return _read(source, rule)  # type: ignore[arg-type]
    path = as_path(source)
    if isinstance(source, str) and (os.path.isdir(path) or not os.path.lexists(path)):
        if source.startswith(_SOUP):
            return from_soup_id(source.removeprefix(_SOUP), None, rule)
        if ANY_CODE.fullmatch(source) or _PATTERN_TEXT.fullmatch(source):
            return from_text(source, rule)
        if record := _from_catalog(source):
            return _from_record(record, rule)
    file = path if os.path.lexists(path) else next(filter(os.path.isfile, path.parents), None)
    if file is None:
        raise FileError(f"there is no such file or catalog pattern{_suggestions(os.fspath(source))}")
    with file.open("rb") as stream:
        return _read(stream, rule, file.parent, None if file == path else path.relative_to(file).as_posix())


def _read(stream: IO[bytes], rule: Rule | str | None, beside: Path | None = None, member: str | None = None) -> Found:
    with from_start(stream) as stream:
        if not is_archive(stream):
            if member:
                raise FileError("there is no such file, since what comes before its last part is no folder or archive")
            return _from_record(reading.read(stream, memory_cap()), rule, None, beside)
        archive = Archive(stream)
        with archive.open(member or archive.only_pattern()) as packed:
            record = reading.read(packed, memory_cap())
        return _from_record(record, rule, partial(_table_in, archive), beside)


def _from_record(record: Record, rule: Rule | str | None, *places: Any) -> Found:
    return record, records.rule_of(record, rule, *places)


def _table_in(archive: Archive, name: str) -> "RuleFile | None":
    from hashlife.rules import lookup

    for member in filter(None, (archive.named(name + suffix) for suffix in lookup.SUFFIXES)):
        with about_file(member), archive.open(member) as stream:
            return lookup.read(stream, name)
    return None


def describe(source: PathLike | IO[bytes]) -> str:
    """What to call the source in a message."""
    name = str(source if isinstance(source, str | os.PathLike) else getattr(source, "name", "the stream"))
    if name == "<stdin>":
        return "standard input"
    return name if name.isprintable() and 0 < len(name) < 300 else repr(name[:40])


def _from_catalog(name: str) -> Record | None:
    import hashlife_catalog

    entry = hashlife_catalog.find(name)
    return entry.read(memory_cap()) if entry else None


def _suggestions(name: str) -> str:
    import difflib

    import hashlife_catalog

    folder, file = os.path.split(name)
    beside = os.listdir(folder or ".") if os.access(folder or ".", os.R_OK) and os.path.isdir(folder or ".") else []
    near = [os.path.join(folder, match) for match in difflib.get_close_matches(file, beside[:5000], 2, 0.8)]
    return _did_you_mean(near if folder else near + hashlife_catalog.near_names(name))


def _did_you_mean(names: list[str]) -> str:
    return f"; did you mean {' or '.join(names[:3])}?" if names else ""
