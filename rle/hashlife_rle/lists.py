"""A list has one pattern on each line, as an RLE body or an apgcode. Catagolue's census table is a list too."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from hashlife_rle import finding, markup
from hashlife_rle.errors import FormatError
from hashlife_rle.formats import apgcode, headings, rle
from hashlife_rle.record import rule_named_by

Row = tuple[int, str]
"""This is the number of a line, and its text."""

_UNFINISHED_BODY = re.compile(r"[0-9bo$xyz]+|[0-9.$A-Xp-y]+")
_SEPARATOR = re.compile(r"[,;\t]")
_CODE_AND_COUNT = re.compile(r'[" ]*([^\s",;]+)[" ]*(?:[\s,;][\s,;"]*[0-9].*)?')

_LONGEST_TABLE_ROW = 100_000
"""The `csv` module refuses much longer cells, and no apgcode of a census comes near it."""

_LINES_JUDGED = 20
"""This is enough to get past a title or a few bad lines."""

_WRAPPED_WIDTHS = range(60, 81)
"""Writers of RLE break lines at about 70 letters. Any other line without its `!` is a pattern of its own."""

_MOST_WRAPPED_LINES = 100_000
"""This keeps a list whose bodies have no `!` from being held in memory whole."""


class Excerpt(NamedTuple):
    """This is one pattern of a text that holds several."""

    line: int
    """This is the number of its first line."""
    text: str
    later_lines: int = 0
    """It takes up so many lines of a log after the first."""
    rule: str | None = None
    """This is the rule that a row of a list names, or that a `#R` line has given it."""
    rule_lines: Sequence[str] = ()
    """These are the lines of the rule file that the whole text holds for it."""

    def with_rule_file(self) -> str:
        """Return all the text that is needed to read the pattern."""
        return "\n".join([self.text.removesuffix("\n"), *self.rule_lines, ""]) if self.rule_lines else self.text


def is_list(lines: Iterable[Row], when_in_doubt: bool) -> bool:
    """Return whether a text is a list, given its first lines with their numbers.

    It is one if it has no heading, and has two whole patterns or the column titles of a census. `when_in_doubt` is the
    answer for a text that reads both as a list and as one pattern.
    """
    first = list(islice(_lines_that_count(lines), _LINES_JUDGED))
    rows = list(filter(None, map(markup.content_of, first)))
    if any(headings.ANY.match(row) or headings.RLE.search(row.partition("!")[0]) for row in rows):
        return False
    if any(_has_column_titles(row) for row in rows):
        return True
    has_picture = any(finding.PICTURE_ROW.fullmatch(row) for row in rows)
    if has_picture and rows[0].startswith("!"):  # It is plaintext, whatever its comments hold.
        return False
    whole = [row for row in rows if _is_whole_pattern(row)]
    if len(whole) > 1 or (whole and "!" in rows):  # A bare ! is the empty pattern.
        return True
    if not when_in_doubt:
        return False
    if not rows or rows[0] in whole:
        return True
    if whole:
        return not _begins_as_one_pattern(first)
    is_all_picture = all(finding.PICTURE_ROW.fullmatch(row) for row in rows)
    return not is_all_picture and all(_UNFINISHED_BODY.fullmatch(row) for row in rows)


def _lines_that_count(lines: Iterable[Row]) -> Iterator[str]:
    """Yield the lines that are neither empty nor plain comments. One that only opens a code box counts too."""
    for _, line in lines:
        content = markup.content_of(line)
        is_plain_comment = content.startswith("#") and not headings.ANY.match(content)
        if not is_plain_comment and (content or markup.opening_length(line)):
            yield line


def _begins_as_one_pattern(lines: list[str]) -> bool:
    try:
        finding.find_start("\n".join(lines))
    except FormatError:
        return False
    return True


def _is_whole_pattern(row: str) -> bool:
    return bool(rle.listed_body(row) or _apgcode_in(row))


def _apgcode_in(row: str) -> str | None:
    """Return the apgcode of a row that has one, perhaps in quotes and perhaps with its count after it."""
    parts = _CODE_AND_COUNT.fullmatch(row)
    return parts[1] if parts and apgcode.ANY_CODE.fullmatch(parts[1]) else None


def excerpts(lines: Iterable[Row]) -> Iterator[Excerpt]:
    """Yield the patterns of a list as its lines come. Empty lines and comments are passed over.

    A line such as `#R HighLife` gives its rule to the patterns below it.
    """
    rule = None
    column = None
    for line, content in _without_title(_unwrapped(lines)):
        if content.startswith("#"):
            rule = rule_named_by(content) or rule
        elif content.endswith("!"):
            yield _excerpt(line, content, rule)
        elif _has_column_titles(content):
            column = _cells_of(content.lower()).index("apgcode")
        elif pattern := _pattern_in_row(content, column):
            yield _excerpt(line, pattern, rule)


def _pattern_in_row(row: str, column: int | None) -> str | None:
    """Return a row without its other columns, or None if all are empty. A bad row stays whole, for its error."""
    if column is None:
        return rle.listed_body(row) or _apgcode_in(row) or row
    cells = _cells_of(row)
    if column < len(cells) and cells[column]:
        return cells[column]
    return row if any(cells) else None


def _excerpt(line: int, pattern: str, rule: str | None) -> Excerpt:
    """Return a pattern with its rule on the same line. An apgcode that names a rule of its own keeps that."""
    is_apgcode = not pattern.endswith("!") and apgcode.ANY_CODE.fullmatch(pattern)
    if is_apgcode and "/" in pattern:
        return Excerpt(line, pattern, rule=pattern.partition("/")[2])
    if not rule:
        return Excerpt(line, pattern)
    rule = "".join(rule.split())
    text = f"{pattern}/{rule}" if is_apgcode else f"x = 0, y = 0, rule = {rule} {pattern}"
    return Excerpt(line, text, rule=rule)


def _without_title(rows: Iterator[Row]) -> Iterator[Row]:
    """Return the rows without the words that stand above the column titles of a table."""
    first = list(islice(rows, _LINES_JUDGED))
    for index, (_, content) in enumerate(first):
        if _has_column_titles(content):
            kept = [(line, above) for line, above in first[:index] if above.startswith("#") or _is_whole_pattern(above)]
            return chain(kept, first[index:], rows)
    return chain(first, rows)


def _has_column_titles(row: str) -> bool:
    """Return whether a row is the head of a table that has a column of apgcodes."""
    titles = row.lower()
    return "apgcode" in titles and "apgcode" in _cells_of(titles)


def _cells_of(row: str) -> list[str]:
    """Return the cells of a table's row. Spreadsheets part them by commas, semicolons or tabs."""
    separator = _SEPARATOR.search(row)
    if not separator or len(row) > _LONGEST_TABLE_ROW:
        return [row.strip('" ')]
    cells = next(csv.reader([row], delimiter=separator[0], skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _unwrapped(lines: Iterable[Row]) -> Iterator[Row]:
    """Yield what the lines say. A body that was broken into long lines, and ends in its `!`, is joined again."""
    waiting: list[Row] = []
    for line, text in lines:
        if not waiting and rle.WHOLE_BODY.fullmatch(text):  # Nearly every line of a long list is so.
            yield line, text
            continue
        content = markup.content_of(text)
        may_go_on = len(content) in _WRAPPED_WIDTHS and _UNFINISHED_BODY.fullmatch(content)
        if may_go_on and len(waiting) < _MOST_WRAPPED_LINES:
            waiting.append((line, content))
            continue
        if waiting and (content == "!" or rle.WHOLE_BODY.fullmatch(content)):
            first_line, _ = waiting[0]
            yield first_line, "".join(part for _, part in waiting) + content
        else:
            yield from waiting
            if content:
                yield line, content
        waiting = []
    yield from waiting
