"""The actions that change a pattern. Each is one step of Undo."""

from dataclasses import dataclass, replace

from hashlife.api.loading import load_entry, parse
from hashlife.errors import ArgumentError, RuleError
from hashlife.pattern import Pattern
from hashlife.rule import Rule
from hashlife.rules.grid import Grid
from hashlife.viewer import editing, exchange
from hashlife.viewer.life import LifeAutomaton
from hashlife.viewer.messages import Message, box_of, cell_of, integer, texts
from hashlife_rle.tree.box import Box


@dataclass(frozen=True)
class Floating:
    """Cells that are shown, but not yet part of the pattern."""

    part: Pattern
    box: Box
    """Like the part, it has its corner at (0, 0)."""
    whole: Pattern | None = None
    """As it was pasted, with its own rule and notes."""
    source: Box | None = None
    """Where it is being moved from."""


class Editor:
    def __init__(self, life: LifeAutomaton) -> None:
        self._life = life
        self.floating: Floating | None = None
        self._lifted_from: Pattern | None = None

    @property
    def _pattern(self) -> Pattern:
        return self._life.pattern

    def undo(self, _: Message) -> None:
        self._life.history.undo()

    def redo(self, _: Message) -> None:
        self._life.history.redo()

    def draw(self, message: Message) -> None:
        cells = list(map(cell_of, message["cells"]))
        self._life.edit(editing.drawn(self._pattern, cells, integer(message["state"])))

    def erase(self, message: Message) -> None:
        self._life.edit(editing.erased(self._pattern, box_of(message["box"])))

    def fill(self, message: Message) -> None:
        self._life.edit(editing.filled(self._pattern, box_of(message["box"]), integer(message["state"])))

    def transform(self, message: Message) -> Message:
        box = box_of(message["box"])
        part, new = editing.transformed(editing.part_of(self._pattern, box), box, message["how"])
        self._life.edit(editing.placed(editing.erased(self._pattern, box), part.shift(new.x, new.y)))
        return {"box": texts(new)}

    def rename(self, message: Message) -> None:
        self._life.edit(self._pattern.with_notes(name=str(message["name"])[:200]))

    def rule(self, message: Message) -> None:
        """A rule from the picker keeps the grid."""
        rule, grid = Rule.named(str(message["rule"])), self._pattern.rule.grid
        self._set_rule(replace(rule, grid=grid) if message.get("keeps_grid") else rule, centres=False)

    def grid(self, message: Message) -> None:
        try:
            grid = Grid.parse(str(message["grid"])) if message["grid"] else None
        except RuleError as error:
            raise RuleError(f"that rule {error}") from None
        self._set_rule(replace(self._pattern.rule, grid=grid), centres=True)

    def history(self, _: Message) -> None:
        self._life.edit(editing.with_history_switched(self._pattern))

    def clear(self, _: Message) -> None:
        self._life.load(Pattern(rule=self._pattern.rule))

    def soup(self, message: Message) -> None:
        x, y, width, height = box_of(message["box"])
        across, down = min(width, editing.LARGEST_FILL), min(height, editing.LARGEST_FILL)
        box = Box(x + (width - across) // 2, y + (height - down) // 2, across, down)
        self._life.load(editing.filled(Pattern(rule=self._pattern.rule), box, integer(message["state"])))

    def pick(self, message: Message) -> None:
        self._life.load(load_entry(str(message["name"])))

    def open(self, message: Message) -> None:
        self._life.load(parse(message["data"]))

    def open_text(self, message: Message) -> None:
        self._life.load(exchange.pasted(message["data"], self._pattern.rule))

    def paste(self, message: Message) -> Message:
        return self._float(exchange.pasted(message["data"], self._pattern.rule))

    def stamp(self, message: Message) -> Message:
        return self._float(load_entry(str(message["name"])))

    def lift(self, message: Message) -> Message:
        box, self._lifted_from = box_of(message["box"]), self._pattern
        self.floating = Floating(editing.part_of(self._pattern, box), box.shift(-box.x, -box.y), source=box)
        return {"box": texts(box)}

    def transform_floating(self, message: Message) -> Message:
        floating = self._present_floating()
        part, box = editing.transformed(floating.part, floating.box, message["how"])
        self.floating = replace(floating, part=part, box=box.shift(-box.x, -box.y))
        return {"box": texts(box)}

    def place(self, message: Message) -> None:
        floating, pattern = self._present_floating(), self._pattern
        if floating.source and pattern is not self._lifted_from:
            raise ArgumentError("the pattern has changed since those cells were lifted")
        part = floating.part.with_rule(pattern.rule.on_plane).shift(*cell_of(message["at"]))
        self._life.edit(editing.placed(editing.erased(pattern, floating.source) if floating.source else pattern, part))

    def open_floating(self, _: Message) -> None:
        floating = self._present_floating()
        self._life.load(floating.part if floating.whole is None else floating.whole)

    def _present_floating(self) -> Floating:
        if not self.floating:
            raise ArgumentError("nothing is being placed")
        return self.floating

    def _float(self, whole: Pattern) -> Message:
        """A pattern with states that this rule lacks cannot be placed, and is loaded instead."""
        rule = self._pattern.rule
        try:
            self.floating = Floating(*exchange.as_part(whole, rule), whole)
        except RuleError:
            self._life.load(whole)
            return {"notice": f"{rule} lacks the states of {whole.rule}, so the pattern was opened by itself."}
        is_alike = whole.rule.plain.transitions == rule.plain.transitions
        notice = None if is_alike else f"That pattern is for {whole.rule}. Placed here, it will follow {rule}."
        return {"box": texts(self.floating.box), "notice": notice}

    def _set_rule(self, rule: Rule, centres: bool) -> None:
        try:
            rule.checked()
        except RuleError as error:
            raise RuleError(f"rule {rule} {error}") from None
        if rule != self._pattern.rule:
            self._life.edit(editing.under_rule(self._pattern, rule, centres))


EDITS = {name: action for name, action in vars(Editor).items() if callable(action) and not name.startswith("_")}
"""The page may call each public method by its name."""
