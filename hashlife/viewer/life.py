"""A pattern, as the viewer shows it."""

from hashlife.analysis.body import body_box
from hashlife.automata.interface import Automaton
from hashlife.errors import ArgumentError
from hashlife.pattern import Pattern
from hashlife.render.density import Pixels
from hashlife.render.framing import View
from hashlife.render.images import LIFE_PALETTE, enlarged, palette_of, tree_pixels
from hashlife.runtime.budget import Budget
from hashlife_rle.tree.box import Box


class LifeAutomaton(Automaton):
    kind, levels = "life", (0, 20_100)

    def __init__(self, start: Pattern) -> None:
        self.start = self.pattern = start
        self.rule, palette = str(start.rule), palette_of(start.rule)
        self.palette = () if palette is LIFE_PALETTE else palette  # The page has colours of its own for densities.

    @property
    def time(self) -> int:
        return self.pattern.generation

    def go_to(self, time: int, budget: Budget) -> None:
        if time < self.start.generation:
            raise ArgumentError(f"this pattern begins at generation {self.start.generation:,}; Undo goes further back")
        base = self.pattern if time >= self.time else self.start
        self.pattern = base.advance(time - base.generation, progress=budget.report)

    def facts(self) -> dict[str, int | str]:
        return {"Population": self.pattern.population}

    def box(self) -> Box:
        return body_box(self.pattern.tree, self.pattern.rule)

    def pixels(self, view: View) -> Pixels:
        return enlarged(tree_pixels(self.pattern.tree, self.pattern.rule, view.level, view.window), view.zoom)
