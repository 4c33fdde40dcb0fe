"""Mirek Wojtowicz's MCell files, read as Golly reads them."""

import re

from hashlife_rle.errors import FormatError
from hashlife_rle.formats.runs import RunReader
from hashlife_rle.record import Record
from hashlife_rle.text import Text, visible
from hashlife_rle.tree import measure

_RULE_GAMES = ("life", "generations", "larger than life")
"""Those whose #RULE is one that we know how to read."""


def read(text: Text, memory: int) -> Record:
    record = Record(forgives_states=True)
    cells = RunReader(record, memory, first_prefix="a")
    settings: dict[str, tuple[str, int]] = {}
    for number, line in text.lines():
        tag, value = re.fullmatch(r"\s*(\S*) ?(.*)", visible(line), re.DOTALL).groups()  # type: ignore[union-attr]
        if tag == "#L":
            cells.add(value, number)
        elif tag == "#D":
            record.add_note("comment", line.partition("#D")[2].removeprefix(" "))
        elif tag.startswith("#"):
            settings.setdefault(tag, (value.strip(), number))
        elif tag:
            raise FormatError("a line of an MCell file must begin with #", number)
    if not cells.is_whole(None, False):
        raise FormatError("the pattern is cut short", text.line)
    record.tree, record.rule = cells.builder.finish(), _rule(settings)
    if "#BOARD" in settings:
        _put_on_board(record, *settings["#BOARD"], is_wrapped=settings.get("#WRAP", ("0",))[0] != "0")
    return record


def _rule(settings: dict[str, tuple[str, int]]) -> str:
    game, line = settings.get("#GAME", ("Life", 0))
    if "#GOLLY" not in settings and game.lower() not in _RULE_GAMES:
        raise FormatError(f"MCell's game {game[:40]!a} is not supported; a line #GOLLY can name a rule for it", line)
    return (settings.get("#GOLLY") or settings.get("#RULE") or ("",))[0] or "B3/S23"


def _put_on_board(record: Record, size: str, line: int, is_wrapped: bool) -> None:
    if not (sides := re.fullmatch(r"([1-9][0-9]{0,8})x([1-9][0-9]{0,8})", size)):
        raise FormatError("#BOARD must be like 300x200", line)
    width, height = map(int, sides.groups())
    record.rule = f"{record.rule}:{'T' if is_wrapped else 'P'}{width},{height}"
    if box := measure.bounds(record.tree):
        dx, dy = (
            max(board + 1 - side, 0) // 2 - board // 2 for board, side in ((width, box.width), (height, box.height))
        )
        record.tree = record.tree.shift(dx, dy)
