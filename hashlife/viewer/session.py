"""What the page can ask for. Large integers travel as decimal text, which JavaScript reads exactly."""

import secrets
import threading
from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np

from hashlife.analysis.api import findings_of
from hashlife.analysis.report.naming import common_name
from hashlife.analysis.report.results import Lifespan
from hashlife.automata.interface import Automaton
from hashlife.automata.polygon.picture import PolygonAutomaton
from hashlife.automata.polygon.run import polygon, random_polygons
from hashlife.automata.registry import BY_KIND
from hashlife.errors import ArgumentError
from hashlife.io.load import load_entry, parse
from hashlife.pattern import Pattern
from hashlife.render.framing import View
from hashlife.render.svg import plain_text
from hashlife.rule import Rule
from hashlife.runtime.budget import Budget
from hashlife.runtime.limits import memory_cap
from hashlife.runtime.quantities import parse_count, within_limit
from hashlife.viewer.life import LifeAutomaton
from hashlife_rle.digits import to_int, to_text
from hashlife_rle.tree.box import NO_BOX, Box

Message = dict[str, Any]

LARGEST_FRAME, LARGEST_FILL = 8192, 2048
_UNDO_DEPTH = 100
_MOST_COMMENT_LINES = 200
_FARTHEST_TOY_BLOCK = 1 << 40


def _integer(value: Any) -> int:
    if not str(value).removeprefix("-").isdecimal():
        raise ArgumentError("expected a whole number")
    return to_int(str(value))


class Session:
    """One action runs at a time. Frames are drawn beside it, from the last finished state."""

    def __init__(self, pattern: Pattern) -> None:
        self._life = LifeAutomaton(pattern)
        self.automaton: Automaton = self._life
        self._history: list[LifeAutomaton] = []
        self._turn = threading.Lock()
        self._budget = self._next_budget = Budget()
        self.actions: dict[str, Callable[[Message], Message | None]] = {
            "state": lambda _: None,
            "step": self._step,
            "go": lambda message: self.automaton.go_to(parse_count(str(message["time"])), self._budget),
            "box": self._box,
            "draw": self._draw,
            "fill": self._fill,
            "clear": lambda _: self._begin(Pattern(rule=self._pattern.rule)),
            "undo": self._undo,
            "pick": lambda message: self._begin(load_entry(str(message["name"]))),
            "open": lambda message: self._begin(parse(message["data"])),
            "rule": lambda message: self._switch(self.automaton.kind, str(message["rule"])),
            "switch": lambda message: self._switch(message["kind"], None),
            "examine": self._examine,
        }

    def cancel(self) -> None:
        """Stop the action that is running, and those that wait for their turn."""
        budget, self._next_budget = self._next_budget, Budget()
        budget.cancel()

    def act(self, name: str, message: Message) -> Message:
        budget = self._next_budget
        with self._turn:
            self._budget = budget
            return (self.actions[name](message) or {}) | self._state()

    def export(self, format_name: str) -> bytes:
        return self._pattern.to_text(format_name).encode("utf-8", "surrogateescape")

    def frame(self, message: Message) -> bytes:
        automaton, level = self.automaton, _integer(message["level"])
        x, y, width, height = map(_integer, message["window"])
        if not (0 < width <= LARGEST_FRAME and 0 < height <= LARGEST_FRAME):
            raise ArgumentError(f"a frame has from 1 to {LARGEST_FRAME} pixels a side")
        is_far = automaton.kind != "life" and max(abs(x), abs(y)) > _FARTHEST_TOY_BLOCK
        if is_far or not automaton.levels[0] <= level <= automaton.levels[1]:
            return bytes(width * height)
        zoom = 1 << max(-level, 0)
        blocks = Box(x // zoom, y // zoom, -(-(x % zoom + width) // zoom), -(-(y % zoom + height) // zoom))
        return automaton.pixels(View(max(level, 0), zoom, blocks))[y % zoom :, x % zoom :][:height, :width].tobytes()

    def _state(self) -> Message:
        automaton, pattern = self.automaton, self._pattern if self.automaton is self._life else Pattern()
        grid, notes = pattern.rule.grid, [pattern.author or "", *pattern.comments[:_MOST_COMMENT_LINES]]
        return {
            "kind": automaton.kind,
            "rule": automaton.rule,
            "time": to_text(automaton.time),
            "facts": {
                name: value if isinstance(value, str) else to_text(value) for name, value in automaton.facts().items()
            },
            "levels": automaton.levels,
            "palette": automaton.palette or None,
            "name": plain_text(pattern.name or "")[:200],
            "notes": plain_text("\n".join(notes).strip())[:20_000],
            "grid": grid and [grid.left, grid.top, grid.width, grid.height],
            "can_undo": bool(self._history) and automaton is self._life,
        }

    @property
    def _pattern(self) -> Pattern:
        return self._life.pattern

    def _begin(self, pattern: Pattern) -> None:
        self._history = [*self._history[-_UNDO_DEPTH:], copy(self._life)]
        while len(self._history) > 1 and sum(old.pattern.tree.nbytes for old in self._history) > memory_cap() // 8:
            del self._history[0]
        self.automaton = self._life = LifeAutomaton(pattern)

    def _box(self, message: Message) -> Message:
        whole = self._pattern.bounds if message.get("whole") and self.automaton is self._life else None
        return {"box": list(map(to_text, whole or self.automaton.box()))}

    def _undo(self, _: Message) -> None:
        if self._history:
            self.automaton = self._life = self._history.pop()

    def _step(self, message: Message) -> None:
        time = within_limit(self.automaton.time + _integer(message["by"]), "generations")
        first = self._life.start.generation if self.automaton is self._life else 0
        self.automaton.go_to(max(time, first), self._budget)

    def _edit(self, change: Callable[[Pattern], Pattern]) -> None:
        old = self._pattern
        self._begin(change(old).with_notes(name=old.name or "", author=old.author or "", comments=old.comments))

    def _inside(self, cells: Pattern) -> Pattern:
        """Under the present rule, without what lies off its grid."""
        rule, box = self._pattern.rule, cells.bounds or NO_BOX
        return cells.crop(rule.grid.around(box) if rule.grid else box).with_rule(rule)

    def _draw(self, message: Message) -> None:
        cells = self._inside(Pattern.from_cells((_integer(x), _integer(y)) for x, y in message["cells"]))
        cells = cells.with_generation(self._pattern.generation)
        self._edit(lambda old: old | cells if message["alive"] else old - cells)

    def _fill(self, message: Message) -> None:
        if self.automaton.kind == "polygon":
            self.automaton = PolygonAutomaton(
                run=polygon(random_polygons(96, 64, seed=secrets.randbits(32), density=0.02), generations=0)
            )
            return
        x, y, width, height = map(_integer, message["box"])
        across, down = (min(max(side, 1), LARGEST_FILL) for side in (width, height))
        soup = np.random.default_rng().random((down, across), np.float32) < 0.37
        self._begin(self._inside(Pattern.from_array(soup, x + (width - across) // 2, y + (height - down) // 2)))

    def _switch(self, kind: str, rule: str | None) -> None:
        if kind == "life" and rule is not None:
            self._begin(self._pattern.with_rule(Rule.named(rule)))
        self.automaton = self._life if kind == "life" else BY_KIND[kind](*[] if rule is None else [rule])

    def _examine(self, _: Message) -> Message:
        start = self._life.start
        findings = findings_of(start, None, self._budget.report)
        kind = findings.classification()
        fate = findings.lifespan() if findings.context.is_life_like else Lifespan("undecided", False, kind.description)
        found = {
            "from": to_text(start.generation),
            "class": f"class V: {fate.reason}" if kind.class_ == "V" and fate.lifespan else kind.description,
            "lifespan": None if fate.lifespan is None else to_text(fate.lifespan),
            "verdict": fate.verdict,
            "census": [[common_name(code) or code, count] for code, count in (fate.census or {}).items()],
        }
        return {"found": found}
