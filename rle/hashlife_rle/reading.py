"""Read a file or a paste: take off what forums and mail programs add, and hand the rest to its codec."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import IO

from hashlife_rle import finding, markup
from hashlife_rle.errors import FormatError
from hashlife_rle.formats import headings, rle
from hashlife_rle.limits import require_comment_size
from hashlife_rle.record import Record
from hashlife_rle.rule_sections import RuleCutter
from hashlife_rle.text import BLOCK, TextReader, text_blocks, visible

_NOT_PATTERNS = [
    (r"\udcff\udcfe|\udcfe\udcff|(?:[ -~]\0){3}|(?:\0[ -~]){3}", "this is UTF-16 text; save it as UTF-8"),
    (r"PK\x03\x04", "this zip archive lies inside another file; unpack that first"),
    (r"\udc89PNG|(?s:.*)(?m:^)(?![#!]).*[\0-\x08]", "this is binary data, not a pattern"),
    (r"\{\\rtf", "this is rich text (RTF); save it as plain text"),
    (r"(?i:\s*(?:<\?xml.*\s*)?(?:<!doctype html|<html|<head|<body))", "this is a web page (HTML), not a pattern"),
]
"""Other kinds of file begin like this. Each comes with the cause that its refusal gives."""

_LETTERS_JUDGED = 4096
"""Those signs show within the first lines, and their expressions are too slow for a whole block."""

_NOT_A_COMMENT = re.compile(r"^[^\S\n]*+(?![#!]|\[M2\])\S", re.MULTILINE)

_SETTING = re.compile(r"#(?:CXRLE|L |RULE|GOLLY|GAME|BOARD|WRAP|@|[rRPG](?![a-z]))|! ?(?i:rule)\s*[:=]")
"""This is a comment line that says what the pattern is, so that words must not simply be added to it."""

_EXTENSIONS_BEFORE_HEADER = re.compile(r"\A(#CXRLE .{0,20000}?) (?=x ?=)")
"""An RLE with a position begins so when it is all on one line."""

_MARKS_OF_A_COMMENT = len("#C \\\n")
"""We write at most this many characters round the text of a comment. They do not count towards its limit."""


def read(stream: IO[bytes], memory: int, line: int = 1) -> Record:
    """Return the one pattern in a stream. Its content decides the format.

    `memory` is the cap in bytes. `line` is the number that errors give to the stream's first line.
    """
    with text_blocks(stream) as whole_text:
        rules = RuleCutter()
        blocks = rules.without_rules(whole_text, line)
        head = _read_head(blocks, rules)
        start = finding.find_start(head, line)
        first_line = line + head.count("\n", 0, start.place)
        own_text = _text_of_pattern(chain([head[start.place :]], blocks), start, first_line)
        record = start.reader(TextReader(own_text, first_line), memory)
        for _ in blocks:  # The rule may follow in a code box of its own.
            pass
    for section in rules.sections:
        record.rule_lines += section.lines
    return record


def holds_pattern(stream: IO[bytes]) -> bool:
    """Return whether a stream looks like a pattern in any format, though it may be a damaged one."""
    try:
        with text_blocks(stream) as whole_text:
            rules = RuleCutter()
            finding.find_start(_read_head(rules.without_rules(whole_text), rules))
    except FormatError:
        return False
    return True


def _read_head(blocks: Iterator[str], rules: RuleCutter) -> str:
    """Return the first part of the text, which is long enough to reach past the comments.

    A file that is plainly no pattern is refused here. An RLE on one line gets a line end before its header.
    """
    parts = [next(blocks)]
    if len(parts[0]) < BLOCK // 2:  # A last line without a line end comes on its own.
        parts[0] += next(blocks, "")
    _refuse_other_files(parts[0], has_rules=bool(rules.sections))
    size = 0
    lines = 0
    unfinished_comment = ""
    while not _NOT_A_COMMENT.search(unfinished_comment + parts[-1]):
        more = next(blocks, "")
        if not more:
            break
        # If a block ends within a comment, the next begins with the rest of it, which this `#` makes a comment too.
        unfinished_comment = "" if parts[-1].endswith("\n") else "#"
        size += len(parts[-1])
        lines += parts[-1].count("\n")
        require_comment_size(size - _MARKS_OF_A_COMMENT * lines, lines)
        parts.append(more)
    return _EXTENSIONS_BEFORE_HEADER.sub(r"\1\n", "".join(parts), count=1)


def _refuse_other_files(head: str, has_rules: bool) -> None:
    if not visible(head).strip():
        raise FormatError("there is a rule here, but no pattern" if has_rules else "the file is empty")
    for sign, cause in _NOT_PATTERNS:
        if re.match(sign, head[:_LETTERS_JUDGED]):
            raise FormatError(cause)


def _text_of_pattern(blocks: Iterator[str], start: finding.Start, first_line: int) -> Iterator[str]:
    """Return the text from the pattern's start on, as its codec would have written it."""
    is_rle = start.reader is rle.read
    if start.is_quoted:
        blocks = (markup.QUOTE_MARKS.sub("", block) for block in blocks)
    if start.is_boxed:
        blocks = finding.up_to_closing(blocks, first_line)
    if not is_rle:  # An RLE has an end mark, and its codec sees to what follows that.
        blocks = _without_talk_after(blocks)
        if start.reader in finding.HEADINGS:
            blocks = _with_one_heading(blocks, finding.HEADINGS[start.reader], first_line)
    first = _with_comments_unwrapped(next(blocks), first_line, is_rle)
    return chain([first], blocks)


def _with_one_heading(blocks: Iterator[str], heading: re.Pattern[str], line: int) -> Iterator[str]:
    """Yield the blocks, and refuse a second heading, whose cells would otherwise be added to those of the first."""
    heading_line = re.compile(rf"^[ \t]*{heading.pattern}", heading.flags | re.MULTILINE)
    count = 0
    for block in blocks:
        if "#" in block or "[" in block:  # This is far quicker than the search.
            for found in heading_line.finditer(block):
                count += 1
                if count > 1:
                    raise headings.second_pattern(line + block.count("\n", 0, found.start()))
        line += block.count("\n")
        yield block


def _without_talk_after(blocks: Iterator[str]) -> Iterator[str]:
    """Yield the blocks without the paragraphs of words at the end of a post. A text of many blocks is no post."""
    first = next(blocks)
    more = next(filter(None, blocks), "")
    rest = next(filter(None, blocks), "")
    if rest or len(first) + len(more) > BLOCK:
        yield from chain([first, more, rest], blocks)
        return
    lines = (first + more).split("\n")
    talk_start = None
    has_talk = False
    for index in reversed(range(len(lines))):
        content = visible(lines[index]).strip()
        if content[:1].isalpha() and finding.is_words(content):
            has_talk = True
        elif content:
            break
        elif has_talk:
            talk_start = index
    yield "\n".join(lines if talk_start is None else [*lines[:talk_start], ""])


def _with_comments_unwrapped(text: str, first_line: int, is_rle: bool) -> str:
    """Join to each comment the lines without a mark that follow it. Empty lines stay, so that line numbers hold."""
    lines = text.split("\n")
    has_header = is_rle and any(headings.RLE.match(visible(line).strip()) for line in lines)
    comment_marks = ("#", "[M2]") if has_header else ("#", "[M2]", "!")
    last_comment = None
    for index, line in enumerate(lines):
        content = visible(line).strip()
        if not content:
            continue
        if content.startswith(comment_marks):
            last_comment = index
            continue
        begins_cells = headings.RLE.match(content) if has_header else not finding.is_words(content)
        if last_comment is None or begins_cells:
            break
        _refuse_split_setting(visible(lines[last_comment]).strip(), content, first_line + index)
        lines[last_comment] = f"{lines[last_comment].rstrip()} {line.strip()}"
        lines[index] = ""
    return "\n".join(lines)


def _refuse_split_setting(comment: str, following: str, line: int) -> None:
    """Refuse a line that may be the rest of a rule or a position, since we cannot know whether a space is lost."""
    is_setting = _SETTING.match(comment) or _SETTING.match(comment + following)
    if is_setting and not rle.EXTENSIONS.fullmatch(following):
        cause = f"{following[:20]!a} may be the rest of {comment[:30]!a}; join the lines, or make it a comment"
        raise FormatError(cause, line)
