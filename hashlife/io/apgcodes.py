"""Apgcodes as a format to write. Unlike the others it needs the engine, to go through every phase."""

from collections.abc import Iterator

from hashlife.analysis.context import Context
from hashlife.analysis.findings import Findings
from hashlife.errors import FormatError
from hashlife.rule import LIFE, Rule
from hashlife_rle.record import Record
from hashlife_rle.writing import Format

_LONGEST_SEARCH = 10_000


def _write(record: Record, _: int) -> Iterator[bytes]:
    rule = Rule.named(record.rule or str(LIFE)).two_state("an apgcode")
    if rule.grid:
        raise FormatError("an apgcode holds no bounded grid; use RLE or macrocell")
    found = Findings(Context(record.tree, rule, _LONGEST_SEARCH)).classification()
    if found.class_ in ("I", "II", "III") and not found.apgcode:
        raise FormatError(f"this {found.kind} is too large for an apgcode")
    if not found.apgcode:
        raise FormatError(f"only a still life, oscillator or spaceship has an apgcode, and this is: {found}")
    # Catagolue's addresses put the rule after the code, spelled like this.
    text = str(rule)
    suffix = "" if rule == LIFE else "/" + (text if text.startswith("MAP") else text.replace("/", "").lower())
    yield f"{found.apgcode}{suffix}\n".encode()


APGCODE = Format("an apgcode", (".apg",), _write, ("states", "name", "author", "comments", "position", "generation"))
