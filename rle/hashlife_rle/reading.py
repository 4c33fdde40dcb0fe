"""Find the pattern in a file or a paste, and hand it to the codec that its content calls for."""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO

from hashlife_rle.errors import CodecError
from hashlife_rle.formats import apgcode, life105, life106, macrocell, plaintext, rle
from hashlife_rle.formats.pictures import LIVE_LETTERS
from hashlife_rle.limits import MAX_COMMENT_BYTES
from hashlife_rle.record import Record
from hashlife_rle.text import BLOCK, Text, text_blocks, visible

Reader = Callable[[Text, int], Record]

_HEADINGS: list[tuple[re.Pattern[str], Reader]] = [
    (re.compile(r"\[M2\]"), macrocell.read),
    (re.compile(r"#\s?Life\s*1\.05", re.IGNORECASE), life105.read),
    (re.compile(r"#\s?Life\s*1\.06", re.IGNORECASE), life106.read),
    (rle.HEADER, rle.read),
]
_RLE_CELLS = re.compile(r"(?=.*[$!]|[0-9bo\s]*[bo])[0-9bo$\s.A-Xx-z]*+(?:!.*)?")
_BODIES: list[tuple[re.Pattern[str], Reader]] = [
    (re.compile(rf"[.\u2026{LIVE_LETTERS}]+"), plaintext.read),
    (apgcode.ANY_CODE, apgcode.read),
    (re.compile(life106.CELL), life106.read),
    (_RLE_CELLS, rle.read),
]
_NOT_PATTERNS = [
    (r"\udcff\udcfe|\udcfe\udcff|(?:[ -~]\0){3}|(?:\0[ -~]){3}", "this is UTF-16 text; save it as UTF-8"),
    (r"PK\x03\x04", "this is a zip archive, not a pattern; unpack it first"),
    (r"\udc89PNG|(?s:.*)(?m:^)(?![#!]).*[\0-\x08]", "this is binary data, not a pattern"),
    (r"\{\\rtf", "this is rich text (RTF); save it as plain text"),
    (r"(?i:\s*(?:<\?xml.*\s*)?(?:<!doctype html|<html|<head|<body))", "this is a web page (HTML), not a pattern"),
]
_OPENING = re.compile(r"^[ \t>]*(?:(?:\[(?:code|quote)(?:[= ][^\]\n]*)?\][ \t]*)+|```\w*[ \t]*$|`+)", re.I | re.M)
_CLOSING = re.compile(r"\[/(?:code|quote)\]|^[ \t]*```|`+[ \t]*$", re.IGNORECASE | re.MULTILINE)
_CAPTION = re.compile(r"^[ \t]*(?:code:[ \t]*)?select all\b", re.IGNORECASE | re.MULTILINE)
_QUOTE_MARKS = re.compile(r"^(?:[ \t]*>)+", re.MULTILINE)
_COMMENTS_ONLY = re.compile(r"(?:\s*+[#!].*+)*+\s*+")
_PROSE_LINES = 200


def read(stream: IO[bytes], memory: int) -> Record:
    with text_blocks(stream) as blocks:
        head = next(blocks)
        if len(head) < BLOCK // 2:  # A last line without a line end comes on its own.
            head += next(blocks, "")
        _refuse_other_files(head)
        while len(head) < MAX_COMMENT_BYTES and _COMMENTS_ONLY.fullmatch(head) and (more := next(blocks, "")):
            head += more
        start, reader, is_quoted = _find_start(head)
        first_line = 1 + head.count("\n", 0, start)
        is_wrapped = bool(_OPENING.search(head, 0, start))
        blocks = chain([head[start:]], blocks)
        if is_quoted:
            blocks = (_QUOTE_MARKS.sub("", block) for block in blocks)
        if is_wrapped:
            blocks = _up_to_closing(blocks, first_line)
        return reader(Text(blocks, first_line), memory)


def _refuse_other_files(head: str) -> None:
    if not visible(head).strip():
        raise CodecError("the file is empty")
    for sign, cause in _NOT_PATTERNS:
        if re.match(sign, head[:4096]):
            raise CodecError(cause)
    if head.startswith("#MCell"):
        game = " ".join(re.findall(r"^#(?:GAME|RULE) (.{0,40})", head, re.MULTILINE)[:2])
        raise CodecError(f"MCell files are not supported; this one has the rule {game!a}")


def _lines(head: str) -> Iterator[tuple[int, int, str, bool]]:
    """Yield number, start and content of each line that has any, and whether it is quoted with `>`."""
    start = 0
    for number, line in enumerate(visible(head).split("\n"), 1):
        markup = _OPENING.match(line) or _CAPTION.match(line)
        skipped = markup.end() if markup else 0
        content = _QUOTE_MARKS.sub("", line[skipped:]).strip()
        if content:
            yield number, start + skipped, content, line.lstrip().startswith(">")
        start += len(line) + 1


def _find_start(head: str) -> tuple[int, Reader, bool]:
    """A heading names the format, and words may come before it. Without one, the first cells decide."""
    comments_start: int | None = None
    guess: tuple[int, Reader, bool] | None = None
    doubt: CodecError | None = None
    others, last_start, has_blocks = 0, 0, False
    for number, start, content, is_quoted in _lines(head):
        if not guess and _OPENING.search(head, last_start, start):
            doubt = None  # What came before a code box was talk.
        last_start = start
        from_comments = start if comments_start is None else comments_start
        for heading, reader in _HEADINGS:
            if heading.match(content):
                if guess and guess[1] is rle.read:
                    raise CodecError("a second pattern begins here; give one at a time", number)
                return start if reader is macrocell.read else from_comments, reader, is_quoted
        if content.startswith(("#", "!")):
            comments_start, has_blocks = from_comments, has_blocks or content.startswith("#P")
            continue
        if not guess and not doubt:
            cells = _CLOSING.split(content)[0].strip()
            body = next((reader for shape, reader in _BODIES if shape.fullmatch(cells)), None)
            if body:
                guess = from_comments, life105.read if has_blocks and body is plaintext.read else body, is_quoted
            elif not content.endswith(":"):  # "Try this:" is surely no damaged row of cells.
                doubt = CodecError(f"{content[:30]!a} is in no known pattern format", number)
        comments_start, others = None, others + 1
        if others > _PROSE_LINES:
            break
    if guess:
        return guess
    if head.strip() == "!":  # The RLE body of no cells.
        return 0, rle.read, False
    raise doubt or CodecError("there is no pattern here in any known format")


def _up_to_closing(blocks: Iterator[str], line: int) -> Iterator[str]:
    for block in blocks:
        if closing := _CLOSING.search(block):
            for number, _, content, _ in _lines(block[closing.end() :]):
                if any(heading.match(content) for heading, _ in _HEADINGS):
                    line += block.count("\n", 0, closing.end()) + number - 1
                    raise CodecError("a second pattern begins here; give one at a time", line)
            yield block[: closing.start()]
            return
        line += block.count("\n")
        yield block
