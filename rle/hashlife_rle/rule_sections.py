"""Cut the rule files out of a text that holds both patterns and rules, such as a forum post.

A rule file begins with its `@RULE` line, before or after the pattern. Nothing marks its end, so that is taken to be
the end of its code box, the next pattern or the next rule. Talk that follows its last line of data is given back to the
text. Talk in the midst of the data stays in the rule, whose parser refuses it: a table is never quietly cut short.
"""

import re
from collections.abc import Iterator

from hashlife_rle import markup
from hashlife_rle.formats import headings
from hashlife_rle.limits import require_comment_size
from hashlife_rle.text import visible

# Few texts hold a rule. So these expressions are compiled when they are first used, and do not slow every start.
_RULE_LINE = r"@RULE\s+(\S+)"
_SECTION_LINE = r"@[A-Z]+\b"
_COMMENT_OF_A_PATTERN = r"#CXRLE|#[NOCDcRrP](?:\s|$)"

_DATA_LINES = {
    "@TABLE": r"(?i:var\s|(?:n_states|neighborhood|symmetries)\b)|[0-9]{4,}\b(?! [a-z])|[0-9]{6}",
    "@TREE": r"num_",
    "@COLORS": r"(?:color|gradient)\s*=|[0-9]+\s+[0-9]",
    "@NAMES": r"[0-9]+\s",
    "@ICONS": r'"|/\*|\}|static |(?:XPM|circles|diamonds|hexagons|triangles)$',
}
"""A line that begins so is data of that section. So is a row of states and variables: see `_is_row_of_states`."""

_VARIABLE_LINE = r"(?i:var)\s+([^\s={]+)"
_LIST_OF_ENTRIES = r"[^\s,]+(?:,[^\s,]+){2}|[^\s,]+(?:\s*,\s*[^\s,]+){5}"
"""No sentence has two commas without a space after them, or begins with six words that are all parted by commas."""

_ENTRIES_JUDGED = 3
"""The shortest transition has four entries. Judging three of them catches one that is cut short, too."""


class RuleSection:
    """This is a rule file that stands among other text. `line` is the number of its `@RULE` line."""

    def __init__(self, name: str, line: int) -> None:
        self.name = name
        self.line = line
        self.lines: list[str] = []


class RuleCutter:
    """This takes the rule files out of a text as it passes by, and keeps them in `sections`."""

    def __init__(self) -> None:
        self.sections: list[RuleSection] = []
        self._open: _OpenSection | None = None
        self._size = 0
        self._line_count = 0

    def without_rules(self, blocks: Iterator[str], line: int = 1) -> Iterator[str]:
        """Yield the text with empty lines in the place of the rules, so that the other lines keep their numbers.

        The text on both sides of a rule comes in one block, however long the rule is.
        """
        kept: list[str] = []
        for block in blocks:
            if self._open or "@RULE" in block:
                for number, text in enumerate(re.findall(r".*\n|.+", block), line):
                    kept += self._take_line(text, number)
            else:
                kept.append(block)
            line += block.count("\n")
            if not self._open:
                yield "".join(kept)
                kept = []
        yield "".join(kept + self._close())

    def _take_line(self, line: str, number: int) -> list[str]:
        """Take the next line, and return any text that is now known to be no part of a rule."""
        if not self._open and "@RULE" not in line:
            return [line]
        content = markup.content_of(line)
        released = []
        if self._open and self._open.ends_before(line, content):
            released += self._close()
        if not self._open:
            start = _start_of_rule(line, content)
            if start is None:
                return [*released, line]
            released.append(line[:start])
            line = line[start:]
            content = markup.content_of(line)
            self.sections.append(RuleSection(content.split()[1], number))
            self._open = _OpenSection(self.sections[-1], may_be_talk=len(content.split()) > 2)
        self._size += len(line)
        self._line_count += 1
        require_comment_size(self._size, self._line_count)
        return released + self._add_to_section(self._open, line, content)

    def _add_to_section(self, section: "_OpenSection", line: str, content: str) -> list[str]:
        """Add a line to the rule. If it closes the rule's code box, return the text from there on."""
        closing = markup.CLOSING.search(line) if section.has_data and not content.startswith("#") else None
        if not closing:
            section.add(line, content)
            return []
        section.add(line[: closing.start()], content)
        return [*self._close(), line[closing.start() :]]

    def _close(self) -> list[str]:
        released = self._open.finish() if self._open else []
        self._open = None
        return released


def _start_of_rule(line: str, content: str) -> int | None:
    """Return where in a line a rule file begins, which is at its start or just after the `!` of an RLE."""
    if content.startswith(("#", "!")):
        return None
    after_cells = content.partition("!")[2].lstrip()
    if re.match(_RULE_LINE, content) or re.match(_RULE_LINE, after_cells):
        return line.index("@RULE")
    return None


class _OpenSection:
    """This is a rule file whose end has not been seen yet."""

    def __init__(self, section: RuleSection, may_be_talk: bool) -> None:
        self._section = section
        self._part = ""
        """This is the present part of the file, such as `@TABLE`."""
        self.has_data = False
        self._may_be_talk = may_be_talk
        """This is true until the first part, if the `@RULE` line has more words than a name."""
        self._variables: set[str] = set()
        self._raw_lines: list[str] = []
        self._certain = 0
        """So many of the lines are surely the rule's. The later ones may be talk."""

    def ends_before(self, line: str, content: str) -> bool:
        """Return whether a line begins something else. A rule's description may quote a pattern, and goes on."""
        if re.match(_RULE_LINE, content):
            return self.has_data or content.split()[1] != self._section.name
        if (self._may_be_talk or self._part in _DATA_LINES) and headings.ANY.match(content):
            return True
        return self.has_data and markup.opening_length(line) > 0

    def add(self, line: str, content: str) -> None:
        """Take the next line. If it is surely the rule's, so are all the lines before it."""
        self._raw_lines.append(line)
        if heading := re.match(_SECTION_LINE, content):
            self._part = heading[0]
            self._may_be_talk = self._may_be_talk and self._part == "@RULE"
            self.has_data = self.has_data or self._part in _DATA_LINES
        if variable := re.match(_VARIABLE_LINE, content):
            self._variables.add(variable[1])
        if self._may_be_talk:
            return
        if heading or self._part not in _DATA_LINES or self._is_data(content.partition("#")[0].strip()):
            self._certain = len(self._raw_lines)

    def finish(self) -> list[str]:
        """Fill in the section's lines. Return the text that takes their place: empty lines, and then any talk."""
        end = self._certain
        while end < len(self._raw_lines) and _is_remark(markup.content_of(self._raw_lines[end])):
            end += 1
        own = self._raw_lines[:end]
        unquoted = (markup.QUOTE_MARKS.sub("", visible(line)).strip() for line in own)
        self._section.lines = [line for line in unquoted if line]
        line_ends = sum(line.count("\n") for line in own)
        return ["\n" * line_ends, *self._raw_lines[end:]]

    def _is_data(self, content: str) -> bool:
        if re.match(_DATA_LINES[self._part], content):
            return True
        return self._part in ("@TABLE", "@TREE") and self._is_row_of_states(content)

    def _is_row_of_states(self, content: str) -> bool:
        """Return whether a line looks like a transition of a table or a node of a tree, even a damaged one."""
        if re.match(_LIST_OF_ENTRIES, content):
            return True
        entries = content.replace(",", " ").split()[:_ENTRIES_JUDGED]
        return bool(entries) and all(entry.isdigit() or entry in self._variables for entry in entries)


def _is_remark(content: str) -> bool:
    """Return whether a line after a rule's data is empty, or is a comment that has no meaning to a pattern."""
    return not content or (content.startswith("#") and not re.match(_COMMENT_OF_A_PATTERN, content))
