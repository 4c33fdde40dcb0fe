"""Plaintext (.cells): `!` comments, then a picture of `.` and `O`.

David Bell's dblife files are the same, with counts before letters and perhaps a first line that moves the cursor.
"""

import re
from collections.abc import Iterator

import numpy as np

from hashlife_rle.errors import FormatError, LimitError
from hashlife_rle.formats import headings
from hashlife_rle.formats.text_rows import LIVE_LETTERS, Canvas
from hashlife_rle.limits import MAX_LINE_BYTES, require_text_size
from hashlife_rle.record import Note, Record, rule_named_by
from hashlife_rle.text import BLOCK, Text, encode, visible
from hashlife_rle.tree import measure, scan
from hashlife_rle.tree.box import ONE_CELL
from hashlife_rle.tree.quadtree import Integers, moved

_RULE = re.compile(r"! ?rule\s*[:=]\s*(\S+)", re.IGNORECASE)
CURSOR_MOVE = r"(?:[0-9]*[hjkl])*@!"
COUNTED_ROW = rf"[0-9.{LIVE_LETTERS}]++(?<![0-9])"


def read(text: Text, memory: int) -> Record:
    record, canvas = Record(), Canvas(memory)
    y, width, has_dots = 0, 0, False
    indents: dict[int, int] = {}
    for number, line in text.lines():
        row = visible(line).strip()
        if y and record.name is not None and row.startswith(headings.PLAINTEXT_NAME):
            raise headings.second_pattern(number)
        if row.startswith(("!", "#")):
            _take_comment(line.strip(), record)
        elif not y and re.fullmatch(CURSOR_MOVE, row):
            y = 1  # Golly takes it for an empty row.
        elif re.search("[0-9]", row) and re.fullmatch(COUNTED_ROW, row):
            y, width, has_dots = y + 1, max(width, canvas.add_counted_row(row, y)), True
        elif row or y:
            canvas.add_row(row, 0, y, number)
            y, width, has_dots = y + 1, max(width, len(row)), has_dots or "." in row
            if row and len(indents) < 2:
                indents[visible(line).index(row)] = number
    if len(indents) > 1 and not has_dots:
        raise FormatError("spaces here may be dead cells or indentation; write dead cells as .", max(indents.values()))
    record.tree, record.unplaced_size = canvas.finish(), (width, y)
    return record


def _take_comment(line: str, record: Record) -> None:
    if named := rule_named_by(visible(line)):
        record.rule = named
    elif line.startswith("#"):
        record.add_tagged_line(line)
    elif line.startswith("!Name:") and record.name is None:
        record.add_note("name", line.removeprefix("!Name:").lstrip())
    elif line.startswith("!Author:") and record.author is None:
        record.add_note("author", line.removeprefix("!Author:").lstrip())
    elif rule := _RULE.fullmatch(line):
        record.rule = rule[1]
    else:
        record.add_note("comment", re.sub(r"^!(  (?= *(?i:rule))| ?)", "", line))


def write(record: Record, memory: int) -> Iterator[bytes]:
    left, top, width, height = measure.bounds(record.tree) or ONE_CELL
    require_text_size((width + 1) * height, "plaintext")
    if width >= MAX_LINE_BYTES:
        raise LimitError(f"as plaintext, rows would pass the limit of {MAX_LINE_BYTES >> 20}M; save it as RLE")
    yield encode("".join(_note_line(*note) + "\n" for note in record.notes()))
    written, stride = 0, width + 1
    for xs, ys in scan.cells(record.tree, memory):
        places = moved(ys, record.tree.y - top) * stride + moved(xs, record.tree.x - left)
        places = places.astype(np.int64)
        yield from _sheets(places, written, int(places[-1]) + 1, stride)
        written = int(places[-1]) + 1
    yield from _sheets(np.zeros(0, np.int64), written, height * stride, stride)


def _note_line(kind: Note, text: str) -> str:
    if kind != "comment":
        return f"!{kind.title()}: {text}"
    # The spaces keep a comment from being read as a name, an author or a rule.
    return ("! " + re.sub(r"^(?= *(?i:rule))", " ", text)).rstrip()


def _sheets(live: Integers, start: int, stop: int, stride: int) -> Iterator[bytes]:
    """That part of the picture's text, given the sorted places of its live cells."""
    for first in range(start, stop, BLOCK):
        sheet = np.full(min(BLOCK, stop - first), ord("."), np.uint8)
        sheet[(-1 - first) % stride :: stride] = ord("\n")
        sheet[live[live.searchsorted(first) : live.searchsorted(first + BLOCK)] - first] = ord("O")
        yield sheet.tobytes()
