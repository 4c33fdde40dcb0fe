"""Find where the pattern begins in a file or a paste, and which codec its content calls for."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hashlife_rle.errors import FormatError
from hashlife_rle.formats import apgcode, life105, life106, macrocell, mcell, plaintext, rle
from hashlife_rle.formats.text_rows import LIVE_LETTERS
from hashlife_rle.record import Record
from hashlife_rle.text import Text, visible

Reader = Callable[[Text, int], Record]

_HEADINGS: dict[Reader, re.Pattern[str]] = {
    macrocell.read: re.compile(r"\[M2\]"),
    life105.read: re.compile(r"#\s?Life\s*1\.05", re.IGNORECASE),
    life106.read: re.compile(r"#\s?Life\s*1\.06", re.IGNORECASE),
    mcell.read: re.compile(r"#MCell"),
    rle.read: rle.HEADER,
}
_BODIES: dict[Reader, re.Pattern[str]] = {
    plaintext.read: re.compile(rf"[.\u2026{LIVE_LETTERS}]+"),
    apgcode.read: apgcode.ANY_CODE,
    life106.read: re.compile(life106.CELL),
    rle.read: re.compile(r"(?=.*[$!]|[0-9bo\s]*[bo])(?:[0-9bo$\s.A-Xx-z]++|[p-w][A-X])*+(?:!.*)?"),
}
_DBLIFE = re.compile(f"{plaintext.CURSOR_MOVE}|{plaintext.COUNTED_ROW}")
_OPENING = re.compile(r"^[ \t>]*(?:(?:\[(?:code|quote)(?:[= ][^\]\n]*)?\][ \t]*)+|```\w*[ \t]*$|`+)", re.I | re.M)
_CLOSING = re.compile(r"\[/(?:code|quote)\]|^[ \t]*```|`+[ \t]*$", re.IGNORECASE | re.MULTILINE)
_CAPTION = re.compile(r"^[ \t]*(?:code:[ \t]*)?select all\b", re.IGNORECASE | re.MULTILINE)
QUOTE_MARKS = re.compile(r"^(?:[ \t]*>)+", re.MULTILINE)
_WORDS = re.compile(r"(?![^=]*=)(?=.*?(?:[a-zA-Z][ac-np-w]|[ac-np-w][a-zA-Z])).*")
"""Letters that no row of cells has. With an =, it may be a broken header."""
_PROSE_LINES = 200


class Start(NamedTuple):
    place: int
    reader: Reader
    is_quoted: bool
    is_boxed: bool
    """Whether it lies in a code box, whose end is its own."""


class _Line(NamedTuple):
    number: int
    place: int
    content: str
    is_quoted: bool
    opens_box: bool


def find_start(head: str) -> Start:
    """A heading names the format, and words may come before it. Without one, the first cells decide."""
    comments: list[_Line] = []
    guess: tuple[_Line, Reader] | None = None
    doubt: FormatError | None = None
    others = 0
    for line in _lines(head):
        if line.opens_box:  # What came before was talk.
            comments, doubt = [], doubt if guess else None
        if reader := _matching(_HEADINGS, re.Pattern.match, line.content):
            if guess and guess[1] is rle.read:
                raise second_pattern(line.number)
            tagged = (comment for comment in comments if comment.content.startswith("#"))
            return _start(head, line if reader is macrocell.read else next(tagged, line), reader)
        if line.content.startswith(("#", "!")):
            comments.append(line)
        elif not guess and not doubt and (reader := _body_reader(line.content, comments)):
            guess = comments[0] if comments else line, reader
        elif (others := others + 1) > _PROSE_LINES + len(comments):
            break
        elif not (line.content.endswith(":") or (comments and is_words(line.content))):  # Surely no damaged cells.
            doubt = doubt or FormatError(f"{line.content[:30]!a} is in no known pattern format", line.number)
    if guess:
        return _start(head, *guess)
    if head.strip() == "!":  # The RLE body of no cells.
        return Start(0, rle.read, False, False)
    raise doubt or FormatError("there is no pattern here in any known format")


def is_words(content: str) -> bool:
    """Whether a line is text, and not cells in any format."""
    return bool(_WORDS.match(content)) and not any(shape.fullmatch(content) for shape in (*_BODIES.values(), _DBLIFE))


def up_to_closing(blocks: Iterator[str], line: int) -> Iterator[str]:
    """The text of a code box."""
    for block in blocks:
        if closing := _CLOSING.search(block):
            for later in _lines(block[closing.end() :]):
                if _matching(_HEADINGS, re.Pattern.match, later.content):
                    raise second_pattern(line + block.count("\n", 0, closing.end()) + later.number - 1)
            yield block[: closing.start()] + "\n"
            return
        line += block.count("\n")
        yield block


def second_pattern(line: int) -> FormatError:
    return FormatError("a second pattern begins here; give one at a time", line)


def _start(head: str, first: _Line, reader: Reader) -> Start:
    return Start(first.place, reader, first.is_quoted, bool(_OPENING.search(head, 0, first.place)))


def _matching(shapes: dict[Reader, re.Pattern[str]], match: Callable[..., object], text: str) -> Reader | None:
    return next((reader for reader, shape in shapes.items() if match(shape, text)), None)


def _body_reader(content: str, comments: list[_Line]) -> Reader | None:
    cells, marks = _CLOSING.split(content)[0].strip(), {comment.content[:2] for comment in comments}
    reader = _matching(_BODIES, re.Pattern.fullmatch, cells)
    if any(mark.startswith("!") for mark in marks):
        return plaintext.read if reader is plaintext.read or _DBLIFE.fullmatch(cells) else None
    if cells == "x" and comments:  # It is all that is left of an RLE's header.
        return None
    return life105.read if reader is plaintext.read and "#P" in marks else reader


def _lines(head: str) -> Iterator[_Line]:
    """Those that have any content."""
    place, opens_box = 0, False
    for number, line in enumerate(visible(head).split("\n"), 1):
        markup = (opening := _OPENING.match(line)) or _CAPTION.match(line)
        skipped, opens_box = markup.end() if markup else 0, opens_box or bool(opening)
        if content := QUOTE_MARKS.sub("", line[skipped:]).strip():
            yield _Line(number, place + skipped, content, line.lstrip().startswith(">"), opens_box)
            opens_box = False
        place += len(line) + 1
