"""Run-length encoding: `#` lines, a header, then counted letters up to `!`."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from hashlife_rle.digits import spell, to_int, to_text
from hashlife_rle.errors import FormatError, LimitError
from hashlife_rle.formats.runs import RunReader
from hashlife_rle.limits import MAX_SOLID_CELLS, require_text_size
from hashlife_rle.record import Record
from hashlife_rle.text import Text, encode, visible
from hashlife_rle.tree import measure, scan
from hashlife_rle.tree.box import NO_BOX
from hashlife_rle.tree.quadtree import LEAF_SIDE, Quadtree, moved, number_bytes, occupied

HEADER = re.compile(r"x\s*=\s*(-?[0-9]+)\s*,?\s*y\s*=\s*(-?[0-9]+)", re.IGNORECASE)
_SETTING = re.compile(r"\s*,?\s*([a-z]+)\s*=\s*(.*?)\s*(?=,\s*[a-z]+\s*=|,?\s*$)", re.IGNORECASE)
_CELLS_AFTER_HEADER = re.compile(r"\s(?=[0-9]*[bo.A-Xp-z$!][0-9a-z.A-X]*(?:[$!]|\s[0-9bo\s]*[$!]))")
_END_OF_HEADER = re.compile(r"\s*([0-9x-z]+[HV]?|[HV])(?!\S)")
"""What is left of a rule or a height that a line end has split, and would also pass for cells."""
_CORNER = re.compile(r"#[PR]\s+([-+]?[0-9]+)[\s,]+([-+]?[0-9]+)\s*")
_RULE_LINE = re.compile(r"#(?:r\s+(.*\S)|R\s+(\S*[0-9]\S*|Life\S*))\s*")
_EXTENSION = re.compile(r"\s+(?:Pos\s*=\s*([-+]?[0-9]+)\s*,\s*([-+]?[0-9]+)|Gen\s*=\s*(-?[0-9][0-9,]*))(?!\S)")
EXTENSIONS = re.compile(r"(?:\s*(?:Pos|Gen)=\S+)+")
_LINE_WIDTH = 70
_LETTERS = [bytes([prefix, letter]) for prefix in b" pqrstuvwxy" for letter in range(ord("A"), ord("X") + 1)]
"""By state, from 1. A space is no prefix."""


def read(text: Text, memory: int) -> Record:
    record = Record()
    corner = _read_comments(text, record)
    header = _read_header(text, record)
    corner = _read_comments(text, record) or corner
    body, is_line_open = RunReader(record, memory), False
    for line, block in _blocks_of_cells(text, record):
        body.add(block, line)
        is_line_open = bool(visible(block[block.rfind("\n") + 1 :]).strip())
    if not body.is_closed and not body.is_whole(header, is_line_open):
        raise FormatError("the pattern is cut short: it ends early, without its closing !", text.line)
    record.tree = body.builder.finish().shift(*corner or (0, 0))
    record.unplaced_size = None if corner else header or (0, 0)
    return record


def _read_comments(text: Text, record: Record) -> tuple[int, int] | None:
    """Take `#` lines, and return the position if they give one."""
    corner = None
    while text.peek() and visible(text.peek()).lstrip()[:1] in ("", "#"):
        number, line = next(text.lines())
        plain = visible(line).strip()
        if plain.startswith("#CXRLE"):
            for x, y, generation in _EXTENSION.findall(plain):
                if generation:
                    record.generation = to_int(generation.replace(",", ""))
                else:
                    corner = to_int(x), to_int(y)
            if re.search("Pos|Gen", _EXTENSION.sub("", plain), re.IGNORECASE):
                raise FormatError("#CXRLE must be like Pos=-3,5 Gen=100", number)
        elif position := _CORNER.fullmatch(plain):
            corner = to_int(position[1]), to_int(position[2])
        elif rule := _RULE_LINE.fullmatch(plain):
            record.rule = rule[1] or rule[2]
        elif plain:
            record.add_tagged_line(line[line.index("#") :])
    return corner


def _read_header(text: Text, record: Record) -> tuple[int, int] | None:
    """Take the header, if there is one, and return the size that it declares."""
    line = visible(text.peek())
    header = HEADER.match(line, len(line) - len(line.lstrip()))
    if not header:
        return None
    # Chat programs join lines, so the cells may follow on this one.
    cells = _CELLS_AFTER_HEADER.search(line[:4096], header.end())
    line = line[: cells.start()] if cells else line
    number = text.line
    text.skip(line)
    while not cells and _is_wrapped(line, visible(text.peek())):  # Mail programs wrap them.
        line += visible(next(text.lines())[1]) + "\n"
    if not cells and not line.rstrip().endswith(",") and (doubtful := _END_OF_HEADER.match(visible(text.peek()))):
        raise FormatError(f"{doubtful[1][:20]!a} may end the header or begin the cells; join it to its line", text.line)
    rest = " ".join(line[header.end() :].split())[:1024]
    for key, value in _SETTING.findall(rest):
        if key.lower() == "rule":
            record.rule = value or record.rule
    if _SETTING.sub("", rest).strip(", "):
        raise FormatError("the header must be like x = 3, y = 3, rule = B3/S23", number)
    return max(to_int(header[1]), 0), max(to_int(header[2]), 0)


def _is_wrapped(header: str, following: str) -> bool:
    if re.search(r"rule\s*=\s*$", header, re.IGNORECASE):
        return bool(following.strip()) and not re.search("[$!]", following)
    return len(header) < 1024 and bool(re.match(r"\s*(?:,?\s*rule\b|[=:])", following, re.IGNORECASE))


def _blocks_of_cells(text: Text, record: Record) -> Iterator[tuple[int, str]]:
    """Yield the text up to and with `!`. Comments among the cells and after them go to the record."""
    blocks = text.blocks(whole_lines=False)
    for number, block in blocks:
        if "#" in block.partition("!")[0]:
            lines = block.split("\n")
            for k, line in enumerate(lines):
                if line.lstrip().startswith("#"):
                    record.add_tagged_line(line.lstrip())
                    lines[k] = ""
                elif "!" in line:
                    break
            block = "\n".join(lines)
        cells, end, after = block.partition("!")
        yield number, cells + end
        if end:
            _read_afterword(chain([(number + cells.count("\n"), after)], blocks), record)


def _read_afterword(blocks: Iterator[tuple[int, str]], record: Record) -> None:
    """Notes after the `!` may quote a pattern. One that no note introduces is a second file."""
    is_introduced = has_own_name = False
    for first_line, block in blocks:
        for words in re.finditer(r"\S.*", block):
            line = words[0]
            if record.rule_lines or line.startswith("@RULE "):
                record.add_note("rule", line)
                continue
            if (HEADER.match(line) and not is_introduced) or line.startswith("#CXRLE"):
                number = first_line + block.count("\n", 0, words.start())
                raise FormatError("a second pattern begins here; give one at a time", number)
            if line.startswith("#"):
                record.add_tagged_line(line)
            elif visible(line).strip():
                record.add_note("comment", line)
            has_own_name = has_own_name or line.startswith("#N ")
            is_introduced = not has_own_name and (is_introduced or line.startswith("#C"))


def write(record: Record, memory: int) -> Iterator[bytes]:
    _check_size(record.tree)
    x, y, width, height = measure.bounds(record.tree) or NO_BOX
    rule = record.rule or "B3/S23"
    if x or y or record.generation or ":" in rule:  # On a bounded grid, no position would mean centred.
        generation = f" Gen={to_text(record.generation)}" if record.generation else ""
        yield encode(f"#CXRLE Pos={to_text(x)},{to_text(y)}{generation}\n")
    yield encode(f"{record.tagged_lines()}x = {to_text(width)}, y = {to_text(height)}, rule = {rule}\n")
    line = b""
    for letters in _letters(record, x - record.tree.x, y - record.tree.y, memory):
        *full, line = re.findall(rb".{0,%d}[^\dp-y]|\d+[p-y]?\D" % (_LINE_WIDTH - 1), line + letters)
        yield b"\n".join([*full, b""])
    yield line + b"\n"
    yield encode("".join(f"{rule_line}\n" for rule_line in record.rule_lines))


def _letters(record: Record, left: int, top: int, memory: int) -> Iterator[bytes]:
    spellings = [b" $", b" .", *_LETTERS] if record.has_states else [b" $", b" b", b" o"]
    prefixes, letters = np.frombuffer(b"".join(spellings), np.uint8).reshape(-1, 2).T
    last_end, last_y = left, top
    for xs, ys, lengths, states in scan.runs(record.tree, memory):
        ends = xs + lengths
        counts = np.empty((len(xs), 3), xs.dtype)
        counts[:, 0], counts[:, 2] = np.diff(moved(ys, -last_y), prepend=0), lengths
        counts[0, 1], counts[1:, 1] = last_end, ends[:-1]
        counts[counts[:, 0] > 0, 1] = left
        counts[:, 1] = xs - counts[:, 1]
        last_end, last_y = int(ends[-1]), int(ys[-1])
        kinds = np.empty((len(xs), 3), np.int16)
        kinds[:, :2], kinds[:, 2] = (0, 1), states + 1
        needed = np.flatnonzero(counts.reshape(-1) > 0)
        counts, kinds = counts.reshape(-1)[needed], kinds.reshape(-1)[needed]
        if record.has_states:  # The count goes before the prefix.
            pairs, counts = np.stack([prefixes[kinds], letters[kinds]], axis=1), np.stack([counts, counts * 0], axis=1)
            yield spell(counts.reshape(-1), pairs.reshape(-1), counts.reshape(-1) > 1).replace(b" ", b"")
        else:
            yield spell(counts, letters[kinds], counts > 1)
    yield b"!"


def _check_size(tree: Quadtree) -> None:
    leaves, changes = occupied(tree.leaves), occupied(tree.leaves ^ (tree.leaves << np.uint32(1)))
    run_count = measure.total(tree, np.bitwise_count(leaves & changes).sum(axis=1, dtype=np.int64))
    side = np.array([tree.side], object)
    require_text_size(run_count * (5 if tree.side < 1 << 62 else number_bytes(side)), "RLE")
    if measure.total(tree, ((leaves == 0xFFFFFFFF) & (changes == 1)).sum(axis=1)) * LEAF_SIDE > MAX_SOLID_CELLS:
        raise LimitError(f"unbroken runs pass RLE's limit of {MAX_SOLID_CELLS:,} cells; save as macrocell (.mc)")
