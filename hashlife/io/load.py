"""Where patterns come from: files, streams, text, soup ids and the catalog."""

import io
import os
import re
from contextlib import nullcontext
from typing import IO, TYPE_CHECKING

from hashlife.errors import ArgumentError, FileError, FormatError, about_file
from hashlife.io.save import PathLike, as_path
from hashlife.io.soup_ids import encoded, read_id, soup_cells
from hashlife.pattern import Pattern
from hashlife.rule import Rule
from hashlife.runtime.limits import memory_cap
from hashlife_rle import reading
from hashlife_rle.formats.apgcode import ANY_CODE
from hashlife_rle.record import Record
from hashlife_rle.text import encode

if TYPE_CHECKING:
    from hashlife_catalog import Entry

Source = Pattern | PathLike | IO[bytes]

_SOUP = "soup:"
_PATTERN_TEXT = re.compile(r"(?s:.*\n.*|x\s*=.*|.*!)|[0-9bo]*\$[0-9bo$]*|[0-9]+[bo][0-9bo]*")


def load(source: Source, *, rule: Rule | str | None = None) -> Pattern:
    """Read a path, a catalog name, an apgcode, `soup:ID` or a binary stream. `rule` replaces the pattern's own."""
    if isinstance(source, Pattern):
        return source if rule is None else source.with_rule(rule)
    return to_pattern(find(source), rule, describe(source))


def catalog(word: str = "") -> "list[Entry]":
    """The named patterns, or those that mention a word. `load` takes an entry's `name`."""
    import hashlife_catalog

    return hashlife_catalog.search(str(word))


def load_entry(name: str) -> Pattern:
    """From the catalog, whatever files there are."""
    import hashlife_catalog

    if not (record := _from_catalog(name)):
        raise FileError(f"{name} is not in the catalog{_did_you_mean(hashlife_catalog.near_names(name))}")
    return Pattern.from_record(record)


def parse(text: str | bytes, *, rule: Rule | str | None = None) -> Pattern:
    """Read text in any format. `rule` replaces the pattern's own."""
    if not isinstance(text, str | bytes):
        raise ArgumentError(f"a pattern's text must be str or bytes, not {type(text).__name__}")
    return to_pattern(_read_text(text), rule, None)


def soup(soup_id: str, *, symmetry: str | None = None, rule: Rule | str | None = None) -> Pattern:
    """The random soup that apgsearch makes from an id. `rule` replaces the id's own, which is Life by default."""
    text, symmetry, own_rule = read_id(soup_id, symmetry)
    cells = soup_cells([encoded(text)], symmetry)[0]
    return Pattern.from_array(cells, rule=own_rule if rule is None else rule).with_notes(name=f"{symmetry} soup {text}")


def to_pattern(record: Record, rule: Rule | str | None, source: str | None) -> Pattern:
    if rule is not None:
        record.rule = str(Rule.parse(rule))
    with nullcontext() if source is None else about_file(source):
        return Pattern.from_record(record)


def find(source: PathLike | IO[bytes]) -> Record:
    with about_file(describe(source)):
        if isinstance(source, io.TextIOBase):
            return _read_text(source.read())
        if hasattr(source, "read"):
            return reading.read(source, memory_cap())  # type: ignore[arg-type]
        path = as_path(source)
        if isinstance(source, str) and (os.path.isdir(path) or not os.path.lexists(path)):
            if source.startswith(_SOUP):
                return soup(source.removeprefix(_SOUP)).to_record()
            if ANY_CODE.fullmatch(source) or _PATTERN_TEXT.fullmatch(source):
                return _read_text(source)
            if record := _from_catalog(source):
                return record
            if not os.path.isdir(path):
                raise FileError(f"there is no such file or catalog pattern{_suggestions(source)}")
        with path.open("rb") as file:
            return reading.read(file, memory_cap())


def describe(source: PathLike | IO[bytes]) -> str:
    """What to call the source in a message."""
    name = str(source if isinstance(source, str | os.PathLike) else getattr(source, "name", "the stream"))
    if name == "<stdin>":
        return "standard input"
    return name if name.isprintable() and 0 < len(name) < 300 else repr(name[:40])


def _read_text(text: str | bytes) -> Record:
    try:
        data = text if isinstance(text, bytes) else encode(text)
    except UnicodeEncodeError:
        raise FormatError("the text is not valid Unicode") from None
    return reading.read(io.BytesIO(data), memory_cap())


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
