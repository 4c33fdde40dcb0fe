"""Apgcodes as a format to write. Unlike the others it needs the engine, to go through every phase."""

from collections.abc import Iterator

from hashlife.analysis.api import classify
from hashlife.errors import FormatError
from hashlife.pattern import Pattern
from hashlife.rules.rule import LIFE
from hashlife_rle.record import Record
from hashlife_rle.writing import Format

_LONGEST_SEARCH = 10_000


def _write(record: Record, _: int) -> Iterator[bytes]:
    pattern = Pattern._from_record(record)
    if pattern.rule.grid:
        raise FormatError("an apgcode holds no bounded grid; use RLE or macrocell")
    found = classify(pattern, limit=_LONGEST_SEARCH)
    if found.class_ in ("I", "II", "III") and not found.apgcode:
        raise FormatError(f"this {found.kind} is too large for an apgcode")
    if not found.apgcode:
        raise FormatError(f"only a still life, oscillator or spaceship has an apgcode, and this is: {found}")
    # Catagolue's addresses put the rule after the code, spelled like this.
    rule = str(pattern.rule)
    suffix = "" if pattern.rule == LIFE else "/" + (rule if rule.startswith("MAP") else rule.replace("/", "").lower())
    yield f"{found.apgcode}{suffix}\n".encode()


APGCODE = Format("an apgcode", (".apg",), _write, ("name", "author", "comments", "position", "generation"))
