"""What every codec reads and writes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from hashlife_rle.errors import FormatError
from hashlife_rle.limits import require_comment_size
from hashlife_rle.tree.quadtree import EMPTY, Quadtree

Note = Literal["name", "author", "comment", "rule"]

_NOTE_WIDTH = 2000
"""Golly reads the rest of a very long line as cells. So a longer note is cut, and each full piece ends in a \\."""
_TAGGED = re.compile(r"#(?:([NOCDc@])(?:\s|$))?(.*)", re.DOTALL)
_TAGS: dict[Note, str] = {"name": "N", "author": "O", "comment": "C", "rule": "@"}
_RULE_LINE = re.compile(r"#[rR]\s+(?![-+]?[0-9]+[\s,]+[-+]?[0-9]+\s*$)(.*\S)\s*")


def rule_named_by(line: str) -> str | None:
    """Return the rule that a line such as `#R HighLife` or `#r 23/36` names. Two numbers are a position instead."""
    parts = _RULE_LINE.fullmatch(line)
    return parts[1] if parts else None


@dataclass
class Record:
    tree: Quadtree = EMPTY
    rule: str | None = None
    """As the file spells it. None stands for Life."""
    generation: int = 0
    name: str | None = None
    author: str | None = None
    comments: list[str] = field(default_factory=list)
    """One line each."""
    unplaced_size: tuple[int, int] | None = None
    """If the file gives no position: the width and height that it declares, or zeros."""
    rule_lines: list[str] = field(default_factory=list)
    """Those of a rule file that comes with the pattern."""
    has_states: bool = False
    """For writing: whether the rule is one whose files spell out states."""
    highest_state: tuple[int, int | None] = (0, None)
    """From reading: that state, if it is above 1, and the first line that has it."""
    forgives_states: bool = False
    """Whether a state that the rule lacks stands for 1."""
    is_macrocell: bool = False
    """From reading: whether it came from a macrocell file, which is how patterns are stored."""
    _note_bytes: int = 0
    _unfinished: Note | None = None

    def add_note(self, kind: Note, piece: str) -> None:
        text = piece = piece.rstrip()
        self._note_bytes += len(piece)
        require_comment_size(self._note_bytes, len(self.comments) + len(self.rule_lines))
        lists = {"comment": self.comments, "rule": self.rule_lines}
        if self._unfinished and kind == "comment":
            kind = self._unfinished
            text = (lists[kind].pop() if kind in lists else getattr(self, kind))[:-1] + piece
        self._unfinished = kind if len(piece) == _NOTE_WIDTH + 1 and piece.endswith("\\") else None
        if kind in lists:
            lists[kind].append(text)
        else:
            setattr(self, kind, text.strip() or None)

    def add_tagged_line(self, line: str) -> None:
        """Take a `#` line that the format has no special meaning for."""
        tag, text = _TAGGED.fullmatch(line).groups()  # type: ignore[union-attr]
        if tag == "N" and self.name is None:
            self.add_note("name", text)
        elif tag == "O" and self.author is None:
            self.add_note("author", text)
        elif tag == "@" and (self.rule_lines or text.startswith("@RULE ")):
            self.add_note("rule", text)
        else:
            self.add_note("comment", text if tag else text.removeprefix(" "))

    def note_state(self, state: int, line: int) -> None:
        if state > 255:
            raise FormatError(f"a cell has state {state}, and no rule has more than 256 states", line)
        if state > self.highest_state[0]:
            self.highest_state = state, line

    def notes(self, with_rule: bool = False) -> Iterator[tuple[Note, str]]:
        """What to write on each line."""
        notes: list[tuple[Note, str | None]] = [("name", self.name), ("author", self.author)]
        notes += [("comment", comment) for comment in self.comments]
        notes += [("rule", line) for line in self.rule_lines if with_rule]
        require_comment_size(sum(len(text or "") for _, text in notes), len(self.comments))
        for kind, text in notes:
            if text is not None:
                for start in range(0, len(text) or 1, _NOTE_WIDTH):
                    stop = start + _NOTE_WIDTH
                    yield "comment" if start else kind, text[start:stop] + "\\" * (stop < len(text))

    def tagged_lines(self, with_rule: bool = False) -> str:
        return "".join(f"#{_TAGS[kind]} {text}".rstrip() + "\n" for kind, text in self.notes(with_rule))
