"""A pattern with its history, as the viewer shows it."""

from hashlife.analysis.body import body_box
from hashlife.automata.interface import Automaton
from hashlife.errors import ArgumentError
from hashlife.pattern import Pattern, tree_of
from hashlife.render.density import Pixels
from hashlife.render.framing import View
from hashlife.render.images import LIFE_PALETTE, Palette, enlarged, palette_of, tree_pixels
from hashlife.runtime.budget import Budget
from hashlife.viewer.history import History, Version, within_memory
from hashlife.viewer.storage import File
from hashlife_rle.digits import to_text
from hashlife_rle.tree.box import Box

_SECONDS_OF_WORK = 10


class LifeAutomaton(Automaton):
    kind, levels = "life", (0, 20_100)

    def __init__(self, version: Version) -> None:
        self.history = History(version)

    @property
    def version(self) -> Version:
        return self.history.present

    @property
    def pattern(self) -> Pattern:
        return self.version.pattern

    @property
    def rule(self) -> str:  # type: ignore[override]
        return str(self.pattern.rule)

    @property
    def palette(self) -> Palette:  # type: ignore[override]
        """The page has colours of its own for densities."""
        palette = palette_of(self.pattern.rule)
        return () if palette is LIFE_PALETTE else palette

    @property
    def time(self) -> int:
        return self.pattern.generation

    @property
    def first_time(self) -> int:
        return self.version.starts[0].generation

    def go_to(self, time: int, budget: Budget, is_playing: bool = False) -> None:
        """Going back past an edit leaves it behind, so that what follows is always the true evolution."""
        old = self.version
        starts = tuple(start for start in old.starts if start.generation <= time)
        if not starts:
            raise ArgumentError(f"this pattern begins at generation {to_text(self.first_time)}")
        if time != self.time:
            base = self.pattern if time > self.time else starts[-1]
            later = base.advance(time - base.generation, progress=budget.report) if time > base.generation else base
            _ = tree_of(later)  # Frames and storing must never wait for the engine.
            is_playing = is_playing and len(starts) == len(old.starts)
            is_work = old.is_work or budget.elapsed > _SECONDS_OF_WORK
            self.history.add(Version(old.file, starts, later, is_work, is_playing))

    def edit(self, pattern: Pattern) -> None:
        starts = [*(start for start in self.version.starts if start.generation < pattern.generation), pattern]
        self.history.add(Version(self.version.file, tuple(starts[-within_memory(starts, least=2) :]), pattern, True))

    def load(self, pattern: Pattern) -> None:
        self.history.add(Version(File() if self.version.is_work else self.version.file, (pattern,), pattern))

    def facts(self) -> dict[str, int | str]:
        return {"Population": self.pattern.population}

    def box(self) -> Box:
        return body_box(tree_of(self.pattern), self.pattern.rule)

    def pixels(self, view: View) -> Pixels:
        return pixels_of(self.pattern, view)


def pixels_of(pattern: Pattern, view: View) -> Pixels:
    return enlarged(tree_pixels(tree_of(pattern), pattern.rule, view.level, view.window), view.zoom)
