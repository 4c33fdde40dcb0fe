"""Read a file or a paste: take off what forums and mail programs add, and hand the rest to its codec."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import IO

from hashlife_rle import finding
from hashlife_rle.errors import FormatError
from hashlife_rle.formats import rle
from hashlife_rle.limits import require_comment_size
from hashlife_rle.record import Record
from hashlife_rle.text import BLOCK, Text, text_blocks, visible

_NOT_PATTERNS = [
    (r"\udcff\udcfe|\udcfe\udcff|(?:[ -~]\0){3}|(?:\0[ -~]){3}", "this is UTF-16 text; save it as UTF-8"),
    (r"PK\x03\x04", "this zip archive lies inside another file; unpack that first"),
    (r"\udc89PNG|(?s:.*)(?m:^)(?![#!]).*[\0-\x08]", "this is binary data, not a pattern"),
    (r"\{\\rtf", "this is rich text (RTF); save it as plain text"),
    (r"(?i:\s*(?:<\?xml.*\s*)?(?:<!doctype html|<html|<head|<body))", "this is a web page (HTML), not a pattern"),
]
_COMMENTS = re.compile(r"(?:\s*+(?:[#!]|\[M2\]).*+)*+\s*+")
_SETTING = re.compile(r"#(?:CXRLE|L |RULE|GOLLY|GAME|BOARD|WRAP|@|[rRPG](?![a-z]))|! ?(?i:rule)\s*[:=]")
"""A comment line that says what the pattern is."""


def read(stream: IO[bytes], memory: int) -> Record:
    with text_blocks(stream) as blocks:
        head = _read_head(blocks)
        start = finding.find_start(head)
        first_line = 1 + head.count("\n", 0, start.place)
        blocks = chain([head[start.place :]], blocks)
        if start.is_quoted:
            blocks = (finding.QUOTE_MARKS.sub("", block) for block in blocks)
        if start.is_boxed:
            blocks = finding.up_to_closing(blocks, first_line)
        first = _with_comments_unwrapped(next(blocks), first_line, start.reader is rle.read)
        return start.reader(Text(chain([first], blocks), first_line), memory)


def _read_head(blocks: Iterator[str]) -> str:
    """Enough to reach past the comments."""
    parts = [next(blocks)]
    if len(parts[0]) < BLOCK // 2:  # A last line without a line end comes on its own.
        parts[0] += next(blocks, "")
    _refuse_other_files(parts[0])
    size, lines, begun = 0, 0, ""
    while _COMMENTS.fullmatch(begun + parts[-1]) and (more := next(blocks, "")):
        begun = "" if parts[-1].endswith("\n") else "#"
        size, lines = size + len(parts[-1]), lines + parts[-1].count("\n")
        require_comment_size(size - len("#C \\\n") * lines, lines)
        parts.append(more)
    return "".join(parts)


def _refuse_other_files(head: str) -> None:
    if not visible(head).strip():
        raise FormatError("the file is empty")
    for sign, cause in _NOT_PATTERNS:
        if re.match(sign, head[:4096]):
            raise FormatError(cause)


def _with_comments_unwrapped(text: str, first_line: int, is_rle: bool) -> str:
    """Join to each comment the lines without a mark that follow it. Blank lines stay, so that numbers hold."""
    lines, comment = text.split("\n"), None
    has_header = is_rle and any(rle.HEADER.match(visible(line).strip()) for line in lines)
    for index, line in enumerate(lines):
        plain = visible(line).strip()
        if plain.startswith(("#", "[M2]") if has_header else ("#", "[M2]", "!")):
            comment = index
        elif not plain:
            continue
        elif comment is None or (rle.HEADER.match(plain) if has_header else not finding.is_words(plain)):
            break
        else:
            above = visible(lines[comment]).strip()
            if (_SETTING.match(above) or _SETTING.match(above + plain)) and not rle.EXTENSIONS.fullmatch(plain):
                cause = f"{plain[:20]!a} may be the rest of {above[:30]!a}; join the lines, or make it a comment"
                raise FormatError(cause, first_line + index)
            lines[comment], lines[index] = f"{lines[comment].rstrip()} {line.strip()}", ""
    return "\n".join(lines)
