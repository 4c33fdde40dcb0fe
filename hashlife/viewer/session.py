"""What the page can ask for. Large integers travel as decimal text, which JavaScript reads exactly."""

import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

import numpy as np

import hashlife_catalog
from hashlife.analysis.api import lifespan_and_class
from hashlife.analysis.report.naming import common_name
from hashlife.errors import ArgumentError, HashlifeError
from hashlife.io.load import parse, to_pattern
from hashlife.pattern import Pattern
from hashlife.pictures.drawing import plain_text
from hashlife.runtime.limits import memory_cap
from hashlife.runtime.quantities import parse_count, within_limit
from hashlife.viewer.worlds import AntWorld, LifeWorld, PolygonWorld, World, WormWorld
from hashlife_rle.digits import to_int, to_text

Message = dict[str, Any]

LARGEST_FRAME, LARGEST_FILL = 8192, 2048
_UNDO_DEPTH = 100
_MOST_COMMENT_LINES = 200
_FARTHEST_TOY_BLOCK = 1 << 40


class CancelledError(HashlifeError):
    pass


def catalog_pattern(name: str) -> Pattern:
    entry = hashlife_catalog.find(name)
    if not entry:
        raise ArgumentError("there is no such pattern in the catalog")
    return to_pattern(entry.read(memory_cap()), None, entry.name)


def _integer(value: Any) -> int:
    if not str(value).removeprefix("-").isdecimal():
        raise ArgumentError("expected a whole number")
    return to_int(str(value))


class Session:
    """One action runs at a time. Frames are drawn beside it, from the last finished state."""

    def __init__(self, pattern: Pattern) -> None:
        self._life = LifeWorld(pattern)
        self.world: World = self._life
        self._history: list[LifeWorld] = []
        self._turn, self._cancels = threading.Lock(), 0
        self._cancels_seen = 0
        self.actions: dict[str, Callable[[Message], Message | None]] = {
            "state": lambda _: None,
            "step": self._step,
            "go": lambda message: self.world.go_to(parse_count(str(message["time"])), self._check),
            "box": self._box,
            "draw": self._draw,
            "fill": self._fill,
            "clear": lambda _: self._begin(Pattern(rule=self._pattern.rule)),
            "undo": self._undo,
            "pick": lambda message: self._begin(catalog_pattern(str(message["name"]))),
            "open": lambda message: self._begin(parse(message["data"])),
            "rule": lambda message: self._switch(self.world.kind, str(message["rule"])),
            "switch": lambda message: self._switch(message["kind"], None),
            "examine": self._examine,
        }

    def cancel(self) -> None:
        self._cancels += 1

    def act(self, name: str, message: Message) -> Message:
        with self._working():
            return (self.actions[name](message) or {}) | self._state()

    def export(self, format_name: str) -> bytes:
        return self._pattern.to_text(format_name).encode("utf-8", "surrogateescape")

    def frame(self, message: Message) -> bytes:
        world, level = self.world, _integer(message["level"])
        x, y, width, height = map(_integer, message["window"])
        if not (0 < width <= LARGEST_FRAME and 0 < height <= LARGEST_FRAME):
            raise ArgumentError(f"a frame has from 1 to {LARGEST_FRAME} pixels a side")
        is_far = world.kind != "life" and max(abs(x), abs(y)) > _FARTHEST_TOY_BLOCK
        if is_far or not world.levels[0] <= level <= world.levels[1]:
            return bytes(width * height)
        return world.pixels(level, (x, y, width, height)).tobytes()

    @contextmanager
    def _working(self) -> Iterator[None]:
        cancels = self._cancels
        with self._turn:
            self._cancels_seen = cancels
            yield

    def _check(self, *_: int) -> None:
        if self._cancels != self._cancels_seen:
            raise CancelledError("cancelled")

    def _state(self) -> Message:
        world, pattern = self.world, self._pattern if self.world is self._life else Pattern()
        grid, notes = pattern.rule.grid, [pattern.author or "", *pattern.comments[:_MOST_COMMENT_LINES]]
        return {
            "kind": world.kind,
            "rule": world.rule,
            "time": to_text(world.time),
            "facts": {
                name: value if isinstance(value, str) else to_text(value) for name, value in world.facts().items()
            },
            "levels": world.levels,
            "palette": world.palette,
            "name": plain_text(pattern.name or "")[:200],
            "notes": plain_text("\n".join(notes).strip())[:20_000],
            "grid": grid and [grid.left, grid.top, grid.width, grid.height],
            "can_undo": bool(self._history) and world is self._life,
        }

    @property
    def _pattern(self) -> Pattern:
        return self._life.pattern

    def _begin(self, pattern: Pattern) -> None:
        self._history = [*self._history[-_UNDO_DEPTH:], copy(self._life)]
        while len(self._history) > 1 and sum(old.pattern._tree.nbytes for old in self._history) > memory_cap() // 8:
            del self._history[0]
        self.world = self._life = LifeWorld(pattern)

    def _box(self, message: Message) -> Message:
        whole = self._pattern.bounds if message.get("whole") and self.world is self._life else None
        return {"box": list(map(to_text, whole or self.world.box()))}

    def _undo(self, _: Message) -> None:
        if self._history:
            self.world = self._life = self._history.pop()

    def _step(self, message: Message) -> None:
        time = within_limit(self.world.time + _integer(message["by"]), "generations")
        first = self._life.start.generation if self.world is self._life else 0
        self.world.go_to(max(time, first), self._check)

    def _edit(self, change: Callable[[Pattern], Pattern]) -> None:
        old = self._pattern
        self._begin(change(old).with_notes(name=old.name or "", author=old.author or "", comments=old.comments))

    def _inside(self, cells: Pattern) -> Pattern:
        """Under the present rule, without what lies off its grid."""
        rule, (x, y, width, height) = self._pattern.rule, cells.bounds or (0, 0, 0, 0)
        if grid := rule.grid:
            x, width = (grid.left, grid.width) if grid.width else (x, width)
            y, height = (grid.top, grid.height) if grid.height else (y, height)
        return cells.crop(x, y, width, height).with_rule(rule)

    def _draw(self, message: Message) -> None:
        cells = self._inside(Pattern.from_cells((_integer(x), _integer(y)) for x, y in message["cells"]))
        self._edit(lambda old: old | cells if message["alive"] else old - cells)

    def _fill(self, message: Message) -> None:
        if self.world.kind == "polygon":
            self.world = PolygonWorld(secrets.randbits(32))
            return
        x, y, width, height = map(_integer, message["box"])
        across, down = (min(max(side, 1), LARGEST_FILL) for side in (width, height))
        soup = np.random.default_rng().random((down, across), np.float32) < 0.37
        self._begin(self._inside(Pattern.from_array(soup, x + (width - across) // 2, y + (height - down) // 2)))

    def _switch(self, kind: str, rule: str | None) -> None:
        if kind == "life" and rule is not None:
            self._begin(self._pattern.with_rule(rule))
        makers: dict[str, Callable[[], World]] = {
            "life": lambda: self._life,
            "ant": lambda: AntWorld("RL" if rule is None else rule),
            "worm": lambda: WormWorld("1040512" if rule is None else rule),
            "polygon": lambda: PolygonWorld(None),
        }
        self.world = makers[kind]()

    def _examine(self, _: Message) -> Message:
        start = self._life.start
        fate, kind = lifespan_and_class(start, progress=self._check)
        found = {
            "from": to_text(start.generation),
            "class": f"class V: {fate.reason}" if kind.class_ == "V" and kind.lifespan else kind.description,
            "lifespan": None if fate.lifespan is None else to_text(fate.lifespan),
            "verdict": fate.verdict,
            "census": [[common_name(code) or code, count] for code, count in (fate.census or {}).items()],
        }
        return {"found": found}
