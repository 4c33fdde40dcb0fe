"""An `Automaton` is all that pictures and the viewer need to know of the ant, a worm or the polygon game."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace

from hashlife.render.density import Pixels
from hashlife.render.framing import View, padded
from hashlife.render.images import Palette
from hashlife.render.svg import svg_runs
from hashlife.runtime.budget import Budget
from hashlife_rle.tree.box import Box


class Automaton(ABC):
    """An automaton can be taken to any time, forwards or back, and drawn at any zoom."""

    kind: str
    """This is its key in `registry.BY_KIND`."""
    rule = ""
    palette: Palette
    levels = (0, 20)
    """These are the finest and the coarsest level of a `View` that the viewer may ask for.

    At a negative level, a cell is several pixels wide.
    """
    is_slanted = False
    """This tells whether it has slanted lines, so that a still picture is better drawn larger and then shrunk."""

    @property
    @abstractmethod
    def time(self) -> int:
        """This is the number of steps or generations since the start."""

    @property
    def focus(self) -> tuple[int, int] | None:
        """This is the one cell where things happen, if there is one."""
        return None

    @abstractmethod
    def go_to(self, time: int, budget: Budget) -> None:
        """Go to that time, or to the automaton's end if that comes first. Report the times on the way to `budget`."""

    @abstractmethod
    def facts(self) -> dict[str, int | str]:
        """Return what the viewer shows beside the picture, by its labels."""

    @abstractmethod
    def box(self) -> Box:
        """Return the box of cells that is worth showing."""

    @abstractmethod
    def pixels(self, view: View) -> Pixels:
        """Return a picture as indices into the palette, with `view.zoom` pixels along each side of a block."""

    def view_of(self, size: int) -> View:
        """Return the view that shows all of `box` in a square of that many pixels."""
        return View.of(padded(self.box()), size, size)

    def svg_shapes(self, view: View) -> Iterable[str]:
        """Return a picture as SVG elements, whose unit of length is one block of the view."""
        return svg_runs(self.pixels(replace(view, zoom=1)), self.palette)
