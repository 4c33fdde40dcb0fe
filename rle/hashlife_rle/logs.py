"""A log holds several patterns that each have a heading, with any other text between them.

Search programs print their finds so. A forum post with several patterns is a log too, and so are joined files.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, NamedTuple

from hashlife_rle import finding, markup, reading
from hashlife_rle.formats import headings
from hashlife_rle.limits import require_memory
from hashlife_rle.lists import Excerpt
from hashlife_rle.record import rule_named_by
from hashlife_rle.rule_sections import RuleCutter
from hashlife_rle.text import TextReader, text_blocks, visible

_POSSIBLE_HEADING = re.compile(f"{headings.ANY.pattern}|{headings.PLAINTEXT_NAME}")
_FIRST_COMMENT = re.compile(r"#CXRLE|#[NOrRP]\s")
"""A comment like this is about the RLE below it, even if it directly follows the one above."""

_BYTES_PER_LINE = 200
"""Python needs about this much to keep a line, besides its letters."""


class _Line(NamedTuple):
    """This is a line of a log."""

    number: int
    content: str
    """It is without markup."""
    closes_box: bool = False


def is_log(stream: IO[bytes], memory: int) -> bool:
    """Return whether a stream is a log, and leave it at its start.

    It is one if it holds two or more patterns with headings, or if its only one comes after more text than a post has.
    """
    try:
        blocks_with_headings = _blocks_of_first_headings(stream)
        if blocks_with_headings in ([], [0]):
            return False
        stream.seek(0)
        if len(blocks_with_headings) == 1:
            return not reading.holds_pattern(stream)
        with text_blocks(stream) as blocks:
            patterns = _patterns(_lines(RuleCutter().without_rules(blocks)), memory)
            return len(list(islice(patterns, 2))) == 2
    finally:
        stream.seek(0)


def _blocks_of_first_headings(stream: IO[bytes]) -> list[int]:
    """Return the numbers of the blocks that hold the first two things that look like headings."""
    found: list[int] = []
    with text_blocks(stream) as blocks:
        for number, block in enumerate(blocks):
            if any(sign in block for sign in "=#[:"):  # The cells of a large file have none of these.
                found += [number for _ in islice(_POSSIBLE_HEADING.finditer(visible(block)), 2)]
            if len(found) >= 2:
                break
    return found[:2]


def excerpts(blocks: Iterator[str], memory: int) -> Iterator[Excerpt]:
    """Yield the patterns of a log that is without its rule files. Each comes with its comments."""
    for lines in _patterns(_lines(blocks), memory):
        text = "".join(f"{line.content}\n" for line in lines)
        yield Excerpt(lines[0].number, text, later_lines=len(lines) - 1)


def on_one_line(text: str) -> str | None:
    """Return an RLE as one line, with its position and its header but no other comments. Other formats give None."""
    lines = text.split("\n")
    uncommented = "\n".join(line for line in lines if not line.startswith("#"))
    cells, end_mark, _ = uncommented.strip().partition("!")
    header, _, body = cells.partition("\n")
    if not headings.RLE.match(header):
        return None
    extensions = [line for line in lines if line.startswith("#CXRLE")]
    rules = filter(None, map(rule_named_by, lines))
    if "rule" not in header.lower() and (rule := next(rules, None)):
        header = headings.RLE.sub(lambda size: f"{size[0]}, rule = {''.join(rule.split())}", header, count=1)
    return " ".join([*extensions[:1], header, body.replace("\n", "") + end_mark])


def _lines(blocks: Iterator[str]) -> Iterator[_Line]:
    for number, line in TextReader(blocks).lines():
        content = markup.content_of(line)
        quotes_a_word = content.startswith(("#", "!")) and line.rstrip().endswith("`")
        yield _Line(number, content, closes_box=bool(markup.CLOSING.search(line)) and not quotes_a_word)


def _patterns(lines: Iterable[_Line], memory: int) -> Iterator[list[_Line]]:
    """Yield the lines of each pattern, from its first comment to its last."""
    stretches = _stretches(lines, memory)
    before = next(stretches)
    comments = before[_start_of_comments(before) :]
    stretch = next(stretches, None)
    while stretch:
        following = next(stretches, None)
        end = _end_of_cells(stretch)
        after = stretch[end:]
        if following and headings.RLE.match(following[0].content):
            handed_on = _start_of_next_comments(after)
        else:
            handed_on = len(after)
        if not headings.RLE.match(stretch[0].content):
            comments = []
        if not _is_only_a_name(stretch):
            yield comments + stretch[:end] + _leading_comments(after[:handed_on])
        comments = after[handed_on:]
        stretch = following


def _stretches(lines: Iterable[_Line], memory: int) -> Iterator[list[_Line]]:
    """Yield the lines before the first heading, and then those from each heading up to the next."""
    stretch: list[_Line] = []
    size = 0
    previous = ""
    # A comment can introduce an example, unless the first pattern was introduced in that way. None means not yet known.
    may_quote: bool | None = None
    for line in lines:
        is_introduced = bool(headings.RLE.match(line.content)) and headings.introduces_example(previous)
        if _is_heading(line, stretch) and not (is_introduced and may_quote):
            yield stretch
            stretch = []
            size = 0
            if may_quote is None:
                may_quote = not is_introduced
        stretch.append(line)
        size += len(line.content) + _BYTES_PER_LINE
        require_memory(size, memory)
        previous = line.content or previous
    yield stretch


def _is_heading(line: _Line, stretch: list[_Line]) -> bool:
    if line.content.startswith(headings.PLAINTEXT_NAME):
        return not _is_only_a_name(stretch)
    return bool(headings.ANY.match(line.content))


def _is_only_a_name(stretch: list[_Line]) -> bool:
    """Return whether a stretch begins as plaintext does, but has no row of cells."""
    if not stretch or not stretch[0].content.startswith(headings.PLAINTEXT_NAME):
        return False
    return not any(finding.PICTURE_ROW.fullmatch(line.content) for line in stretch)


def _end_of_cells(stretch: list[_Line]) -> int:
    """Return how many lines the pattern has that begins a stretch."""
    is_rle = headings.RLE.match(stretch[0].content)
    end = 1
    for count, line in enumerate(stretch, 1):
        is_comment = line.content.startswith("#") and not line.content.startswith("#L ")
        if line.closes_box or (is_rle and not is_comment and "!" in line.content):
            return count
        if line.content and not is_comment and not finding.is_words(line.content):
            end = count
    return end


def _start_of_next_comments(between: list[_Line]) -> int:
    """Return which of the lines between two patterns is the first comment of the second.

    Comments that touch only the first pattern are its own. Those that touch both are the second's.
    """
    touching = _leading_comments(between)
    for index, line in enumerate(touching):
        if _FIRST_COMMENT.match(line.content):
            return index
    if len(touching) == len(between):
        return 0
    return len(touching) + _start_of_comments(between[len(touching) :])


def _start_of_comments(lines: list[_Line]) -> int:
    """Return which of the lines above an RLE's header is its first comment. Some may be wrapped, and lack their `#`."""
    start = len(lines)
    for index in reversed(range(len(lines))):
        if lines[index].content.startswith("#"):
            start = index
        elif lines[index].content:
            break
    for index, line in enumerate(lines[:start]):
        if _FIRST_COMMENT.match(line.content):
            return index
    return start


def _leading_comments(lines: list[_Line]) -> list[_Line]:
    """Return the comments at the start of the lines that follow a pattern's cells."""
    count = 0
    while count < len(lines) and lines[count].content.startswith("#"):
        count += 1
    return lines[:count]
