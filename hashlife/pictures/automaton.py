"""Pictures of any automaton, from its start to a given time."""

from collections.abc import Iterator
from dataclasses import replace

from PIL import Image

from hashlife.automata.interface import Automaton
from hashlife.pictures.drawing import Drawing, frame_times
from hashlife.render.images import image_of
from hashlife.render.svg import svg_document
from hashlife.runtime.budget import Budget, Progress

_LARGEST_SMOOTHED = 4000


class AutomatonDrawing(Drawing):
    def __init__(self, automaton: Automaton, end: int, size: int, progress: Progress | None) -> None:
        self._automaton, self._end, self._budget = automaton, end, Budget(2 * end + 1, progress)
        automaton.go_to(end, self._budget)
        self._view, self._finer = (
            automaton.view_of(size),
            2 if automaton.is_slanted and size <= _LARGEST_SMOOTHED else 1,
        )

    def still(self) -> Image.Image:
        pixels = self._automaton.pixels(replace(self._view, zoom=self._finer * self._view.zoom))
        image = image_of(pixels, self._automaton.palette)
        return image.convert("RGB").reduce(self._finer) if self._finer > 1 else image

    def frames(self, count: int) -> Iterator[Image.Image]:
        for time in frame_times(self._end, count):
            self._automaton.go_to(time, self._budget.part(start=self._end))
            yield image_of(self._automaton.pixels(self._view), self._automaton.palette)

    def svg(self) -> str:
        automaton = self._automaton
        title = " ".join(filter(None, [automaton.kind.title(), automaton.rule, f"after {self._end:,} steps"]))
        return svg_document(self._view, automaton.svg_shapes(self._view), title)
