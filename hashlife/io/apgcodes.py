"""Write an apgcode as a format. Unlike the other formats, it needs the engine, to go through every phase."""

from collections.abc import Iterator

from hashlife.analysis.context import Context
from hashlife.analysis.report.naming import LONGEST_PERIOD
from hashlife.analysis.search import find_fate
from hashlife.errors import FormatError
from hashlife.rule import LIFE, Rule
from hashlife_rle.record import Record
from hashlife_rle.writing import Format


def _write(record: Record, _memory: int) -> Iterator[bytes]:
    rule = Rule.named(record.rule or str(LIFE)).two_state("an apgcode")
    if rule.grid:
        raise FormatError("an apgcode holds no bounded grid; use RLE or macrocell")
    found = find_fate(Context(record.tree, rule, LONGEST_PERIOD)).classification()
    if found.class_ in ("I", "II", "III") and not found.apgcode:
        raise FormatError(f"this {found.kind} is too large for an apgcode")
    if not found.apgcode:
        raise FormatError(f"only a still life, oscillator or spaceship has an apgcode, and this is: {found}")
    yield f"{found.apgcode}{_rule_suffix(rule)}\n".encode()


def _rule_suffix(rule: Rule) -> str:
    """Return the rule as Catagolue's addresses put it after a code, such as "/b36s23". Life is left out."""
    if rule == LIFE:
        return ""
    text = str(rule)
    if text.startswith("MAP"):  # Its case and its slashes are part of the table.
        return f"/{text}"
    return "/" + text.replace("/", "").lower()


APGCODE = Format("an apgcode", (".apg",), _write, ("states", "name", "author", "comments", "position", "generation"))
