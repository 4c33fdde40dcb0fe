"""What every codec reads and writes."""

import re
from dataclasses import dataclass, field

from hashlife_rle.errors import TooLargeError
from hashlife_rle.limits import MAX_COMMENT_BYTES
from hashlife_rle.tree.quadtree import EMPTY, Quadtree

_LINE_OVERHEAD = 64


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
    _comment_bytes: int = 0

    def add_comment(self, line: str) -> None:
        self._comment_bytes += len(line) + _LINE_OVERHEAD
        if self._comment_bytes > MAX_COMMENT_BYTES:
            raise TooLargeError(f"the comments pass the limit of {MAX_COMMENT_BYTES >> 20}M")
        self.comments.append(line.rstrip())

    def add_tagged_line(self, line: str) -> None:
        """Take a `#` line that the format has no special meaning for."""
        tag, text = re.fullmatch(r"#(?:([NOCDc])(?:\s|$))?(.*)", line, re.DOTALL).groups()  # type: ignore[union-attr]
        if tag == "N" and self.name is None:
            self.name = text.strip() or None
        elif tag == "O" and self.author is None:
            self.author = text.strip() or None
        else:
            self.add_comment(text if tag else text.removeprefix(" "))

    def tagged_lines(self) -> str:
        lines = [("N", self.name), ("O", self.author), *(("C", comment) for comment in self.comments)]
        return "".join(f"#{tag} {text}".rstrip() + "\n" for tag, text in lines if text is not None)
