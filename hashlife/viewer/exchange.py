"""Patterns to and from the clipboard and downloads."""

import io

from hashlife.errors import FormatError
from hashlife.io import records, save
from hashlife.pattern import Pattern, from_record, full_bounds_of, record_of, tree_of
from hashlife.rule import Rule
from hashlife.runtime.limits import memory_cap
from hashlife.viewer import editing
from hashlife.viewer.messages import Message
from hashlife_rle import reading
from hashlife_rle.record import Record
from hashlife_rle.tree.box import NO_BOX, Box
from hashlife_rle.writing import FORMATS

LARGEST_UPLOAD = 64 << 20


def copied(pattern: Pattern, box: Box) -> bytes:
    """Plain RLE, as Golly and the forums take it."""
    part = editing.part_of(pattern, box)
    if not (bounds := full_bounds_of(part)):
        raise FormatError("there are no cells to copy")
    record = Record(tree_of(part).shift(-bounds.x, -bounds.y))
    records.give_rule(record, pattern.rule, with_installed_rule=False)
    text = bytearray()
    for chunk in save.chunks(record, FORMATS["rle"]):
        text += chunk
        if len(text) > LARGEST_UPLOAD:
            raise FormatError(f"the clipboard takes at most {LARGEST_UPLOAD >> 20}M of RLE; save a macrocell file")
    return bytes(text)


def pasted(text: bytes, rule: Rule) -> Pattern:
    """Text that names no rule gets the given one, and on its grid is centred if it would stick out."""
    record = reading.read(io.BytesIO(text), memory_cap())
    if record.rule and (record.rule != str(rule) or record.rule_lines):
        return from_record(record, records.rule_of(record))
    free = from_record(record, rule.on_plane)
    return editing.under_rule(free, rule, centres=bool(record.unplaced_size))


def as_part(pattern: Pattern, rule: Rule) -> tuple[Pattern, Box]:
    """Under that rule without its grid, and with the corner at (0, 0)."""
    part = editing.unbounded(pattern).with_rule(rule.on_plane)
    box = full_bounds_of(part) or NO_BOX
    if not box.area:
        raise FormatError("that pattern has no cells")
    return part.shift(-box.x, -box.y), box.shift(-box.x, -box.y)


def formats_for(pattern: Pattern) -> list[Message]:
    """Each with what it would lose, or why it refuses."""
    record, found = record_of(pattern), []
    for name, target in FORMATS.items():
        entry: Message = {"name": name, "title": target.title, "suffix": target.suffixes[0]}
        try:
            save.check_rule(record, target)
            found.append(entry | {"losses": save.losses(record, target)})
        except FormatError as error:
            found.append(entry | {"refusal": str(error)})
    return found
