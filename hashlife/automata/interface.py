"""What pictures and the viewer need of an automaton."""

from abc import ABC, abstractmethod
from dataclasses import replace

from hashlife.render.density import Pixels
from hashlife.render.framing import View, padded
from hashlife.render.images import Palette
from hashlife.render.svg import svg_runs
from hashlife.runtime.budget import Budget
from hashlife_rle.tree.box import Box


class Automaton(ABC):
    """It can be taken to any time, forwards or back, and drawn at any zoom."""

    kind: str
    rule = ""
    palette: Palette
    levels = (0, 20)
    """The finest and the coarsest that the viewer asks for. A negative one cuts a cell into several pixels."""
    is_slanted = False
    """Whether a still is better drawn larger and then shrunk."""

    @property
    @abstractmethod
    def time(self) -> int: ...

    @property
    def focus(self) -> tuple[int, int] | None:
        """The one cell where things happen, if there is one."""
        return None

    @abstractmethod
    def go_to(self, time: int, budget: Budget) -> None: ...

    @abstractmethod
    def facts(self) -> dict[str, int | str]: ...

    @abstractmethod
    def box(self) -> Box:
        """What is worth showing."""

    @abstractmethod
    def pixels(self, view: View) -> Pixels:
        """Places in the palette, `view.zoom` of them for each block along a side."""

    def view_of(self, size: int) -> View:
        return View.of(padded(self.box()), size, size)

    def svg_shapes(self, view: View) -> list[str]:
        """A unit is a block of the view."""
        return svg_runs(self.pixels(replace(view, zoom=1)), self.palette)
