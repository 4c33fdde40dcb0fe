"""Read and write plaintext (.cells): `!` comments, and then a picture of `.` and `O`.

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
from hashlife_rle.text import BLOCK, TextReader, encode, visible
from hashlife_rle.tree import measure, scan
from hashlife_rle.tree.box import ONE_CELL
from hashlife_rle.tree.quadtree import Integers, moved

CURSOR_MOVE = r"(?:[0-9]*[hjkl])*@!"
"""This is a first line of dblife, such as `3k5h@!`."""

COUNTED_ROW = rf"[0-9.{LIVE_LETTERS}]++(?<![0-9])"
"""This is a row of dblife, such as `23.O15.3O`."""

_RULE = re.compile(r"! ?rule\s*[:=]\s*(\S+)", re.IGNORECASE)

_COMMENT_MARK = re.compile(r"^!(  (?= *(?i:rule))| ?)")
"""This is the `!` and a space. Before the word "rule" we write two spaces, so that it is not read as the rule."""


def read(text: TextReader, memory: int) -> Record:
    """Return the pattern in a text that begins with its comments or its first row."""
    record = Record()
    canvas = Canvas(memory)
    y = 0
    width = 0
    has_dots = False
    line_by_indentation: dict[int, int] = {}
    for number, line in text.lines():
        row = visible(line).strip()
        if y and record.name is not None and row.startswith(headings.PLAINTEXT_NAME):
            raise headings.second_pattern(number)
        if row.startswith(("!", "#")):
            _take_comment(line.strip(), record)
        elif y == 0 and re.fullmatch(CURSOR_MOVE, row):
            y = 1  # Golly takes it for an empty row.
        elif re.search("[0-9]", row) and re.fullmatch(COUNTED_ROW, row):
            width = max(width, canvas.add_counted_row(row, y))
            has_dots = True
            y += 1
        elif row or y:  # Empty lines before the first row are no rows.
            canvas.add_row(row, 0, y, number)
            width = max(width, len(row))
            has_dots = has_dots or "." in row
            y += 1
            if row and len(line_by_indentation) < 2:
                line_by_indentation[visible(line).index(row)] = number
    if len(line_by_indentation) > 1 and not has_dots:
        cause = "spaces here may be dead cells or indentation; write dead cells as ."
        raise FormatError(cause, max(line_by_indentation.values()))
    record.tree = canvas.finish()
    record.unplaced_size = width, y
    return record


def _take_comment(line: str, record: Record) -> None:
    """Give the record a `!` or `#` line, which may hold its name, its author or its rule."""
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
        record.add_note("comment", _COMMENT_MARK.sub("", line))


def write(record: Record, memory: int) -> Iterator[bytes]:
    """Yield the text of a record. Every row is as long as the pattern is wide."""
    tree = record.tree
    box = measure.bounds(tree) or ONE_CELL
    line_length = box.width + 1
    require_text_size(line_length * box.height, "plaintext")
    if box.width >= MAX_LINE_BYTES:
        raise LimitError(f"as plaintext, rows would pass the limit of {MAX_LINE_BYTES >> 20}M; save it as RLE")
    yield encode("".join(_note_line(kind, text) + "\n" for kind, text in record.notes()))
    written = 0
    for xs, ys in scan.cells(tree, memory):
        rows = moved(ys, tree.y - box.y)
        columns = moved(xs, tree.x - box.x)
        places = (rows * line_length + columns).astype(np.int64)
        end = int(places[-1]) + 1
        yield from _part_of_picture(places, written, end, line_length)
        written = end
    yield from _part_of_picture(np.zeros(0, np.int64), written, box.height * line_length, line_length)


def _note_line(kind: Note, text: str) -> str:
    """Return the line for a note. The spaces before a comment keep it from being read as a name, author or rule."""
    if kind != "comment":
        return f"!{kind.title()}: {text}"
    mark = "!  " if text.lstrip(" ").lower().startswith("rule") else "! "
    return (mark + text).rstrip()


def _part_of_picture(live: Integers, start: int, stop: int, line_length: int) -> Iterator[bytes]:
    """Yield the picture's text from one place in it up to another, given the sorted places of the live cells there."""
    for first in range(start, stop, BLOCK):
        letters = np.full(min(BLOCK, stop - first), ord("."), np.uint8)
        first_line_end = line_length - 1 - first % line_length
        letters[first_line_end::line_length] = ord("\n")
        own_cells = live[live.searchsorted(first) : live.searchsorted(first + BLOCK)]
        letters[own_cells - first] = ord("O")
        yield letters.tobytes()
