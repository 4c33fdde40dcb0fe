"""Forums, chats and mail programs put this markup round a pattern: code boxes, captions and quotation marks."""

import re

from hashlife_rle.text import visible

OPENING = re.compile(
    r"^[ \t>]*(?:(?:\[(?:code|quote)(?:[= ][^\]\n]*)?\][ \t]*)+|```\w*[ \t]*$|`+)", re.IGNORECASE | re.MULTILINE
)
"""This opens a code box: `[code]`, `[quote]`, a Markdown fence or a backtick."""

CLOSING = re.compile(r"\[/(?:code|quote)\]|^[ \t]*```|`+[ \t]*$", re.IGNORECASE | re.MULTILINE)
"""This closes a code box."""

CAPTION = re.compile(r"^[ \t>]*(?:code:[ \t]*)?select all\b", re.IGNORECASE | re.MULTILINE)
"""This is all that is left of a forum's code box when the page is copied as text."""

_LABEL = r"[ \t>]*+(?![#!]).{0,200}?(?:[:\]]|\x1b\[[0-9;]*m) *(?=x = [0-9]+, y = [0-9]+, rule = )"
"""A program may print this before the header of an RLE: a word with a colon, a time in brackets, or a colour."""

QUOTE_MARKS = re.compile(r"^(?:[ \t]*>)+", re.MULTILINE)


def opening_length(line: str) -> int:
    """Return the length of the opening tag, caption or label at the start of a line, or 0 if it has none."""
    markup = OPENING.match(line) or CAPTION.match(line)
    if not markup and ", rule = " in line and not line.startswith("x"):
        markup = re.match(_LABEL, line)
    return markup.end() if markup else 0


def content_of(line: str) -> str:
    """Return what a line says, without any markup and without the spaces at its ends."""
    line = visible(line)
    inside = QUOTE_MARKS.sub("", line[opening_length(line) :])
    return CLOSING.split(inside, maxsplit=1)[0].strip()
