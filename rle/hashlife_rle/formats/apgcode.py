"""Adam P. Goucher's apgcodes, such as xq4_153: a kind and a number, then the cells in strips five rows high.

Each letter is a column of a strip, with the top row as bit 0. `w`, `x` and `y` with the letter after it
stand for empty columns, and `z` begins the next strip.
"""

import re

import numpy as np

from hashlife_rle.digits import to_int
from hashlife_rle.errors import FormatError
from hashlife_rle.formats import headings
from hashlife_rle.formats.text_rows import Canvas
from hashlife_rle.record import Record, rule_named_by
from hashlife_rle.text import Text, visible
from hashlife_rle.tree import measure
from hashlife_rle.tree.box import NO_BOX
from hashlife_rle.tree.quadtree import Integers

ANY_CODE = re.compile(r"(?:x[spq][0-9]+|yl[0-9]+|ov|zz|methuselah|messless|megasized)_\S*|PATHOLOGICAL")
_CODE = re.compile(r"x([spq])([0-9]+)_([0-9a-z]++)(?:/(\S+))?")
_STRIP_HEIGHT = 5


def read(text: Text, memory: int) -> Record:
    record, code, code_line = Record(), "", 0
    for number, line in text.lines():
        plain = visible(line).strip()
        if named := rule_named_by(plain):
            record.rule = named
        elif plain.startswith("#"):
            record.add_tagged_line(line.strip())
        elif code and ANY_CODE.fullmatch(plain):
            raise headings.second_pattern(number)
        elif plain and code:
            raise FormatError("an apgcode must stand alone, on one line", number)
        elif plain:
            code, code_line = plain, number
    parts = _CODE.fullmatch(code)
    if not parts or "y" in re.sub("y.", "", parts[3]):  # A y needs a letter after it.
        cause = "is damaged" if code.startswith("x") else "names a class of patterns and holds no cells"
        raise FormatError(f"the apgcode {code[:40]!a} {cause}", code_line)
    kind, number_text, body, own_rule = parts.groups()
    record.rule = own_rule or record.rule
    canvas = Canvas(memory)
    strips = re.sub("y.|w|x", _empty_columns, body).split("z")
    for index, strip in enumerate(strips):
        for row in range(_STRIP_HEIGHT if strip else 0):
            canvas.add_row(strip.translate(_ROWS[row]), 0, index * _STRIP_HEIGHT + row, code_line)
    record.tree = canvas.finish()
    record.unplaced_size = (measure.bounds(record.tree) or NO_BOX)[2:]
    if kind == "s" and measure.population(record.tree) != to_int(number_text):
        raise FormatError(f"the apgcode does not hold the {number_text} cells that it declares", code_line)
    return record


_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_ROWS = [{ord(_DIGITS[column]): ".O"[column >> row & 1] for column in range(32)} for row in range(_STRIP_HEIGHT)]


def _empty_columns(gap: re.Match[str]) -> str:
    return "0" * {"w": 2, "x": 3}.get(gap[0], 4 + _DIGITS.index(gap[0][-1]))


_LETTERS = bytes.maketrans(bytes(range(37)), f"{_DIGITS} ".encode())


def encode(xs: Integers, ys: Integers) -> list[str]:
    """What follows the underscore, for the cells in each row of the arrays."""
    if not xs.size:
        return ["0"]
    xs, ys = ((part - part.min(axis=1, keepdims=True)).astype(np.int64) for part in (xs, ys))
    strips, rows = np.divmod(ys, _STRIP_HEIGHT)
    widths = xs.max(axis=1, keepdims=True) + 2
    sizes = ((strips.max(axis=1, keepdims=True) + 1) * widths).reshape(-1)
    ends = sizes.cumsum()
    places = (ends - sizes)[:, None] + strips * widths + xs
    columns = np.bincount(places.reshape(-1), (1 << rows).reshape(-1), ends[-1]).astype(np.uint8)
    for start, end, width in zip((ends - sizes).tolist(), ends.tolist(), widths.reshape(-1).tolist(), strict=True):
        columns[start + width - 1 : end : width] = _DIGITS.index("z")
    columns[ends - 1] = len(_DIGITS)
    text = re.sub("(?<!0)0++(?=[z ])", "", columns.tobytes().translate(_LETTERS).decode())
    return re.sub("0{2,39}", _spell_gap, text).split()


def _spell_gap(gap: re.Match[str]) -> str:
    return {2: "w", 3: "x"}.get(len(gap[0])) or "y" + _DIGITS[len(gap[0]) - 4]
