"""The polygon game: where it starts, and what it has become."""

import re
from dataclasses import dataclass, field
from typing import IO

import numpy as np
from numpy.typing import ArrayLike

from hashlife.automata.polygon.game import SHAPES, Game, Thresholds
from hashlife.automata.tiles import Bytes
from hashlife.errors import ArgumentError, FormatError, about_file
from hashlife.io.save import PathLike, as_path
from hashlife.runtime.atomic import replacing
from hashlife.runtime.budget import Budget, Progress
from hashlife.runtime.lazy import lazy
from hashlife.runtime.limits import memory_cap
from hashlife.runtime.quantities import Count, count_of
from hashlife_rle.limits import require_memory
from hashlife_rle.text import text_blocks, visible
from hashlife_rle.tree.box import ONE_CELL, Box

LETTERS = b".STHO"
_STATES = bytes.maketrans(LETTERS + LETTERS.lower(), bytes(range(5)) * 2)


@dataclass(frozen=True, eq=False)
class PolygonRun:
    generation: int
    counts: dict[str, int]
    thresholds: Thresholds
    size: tuple[int, int] | None
    start: Bytes = field(repr=False)
    game: Game = field(repr=False)

    @lazy
    def bounds(self) -> Box | None:
        """The whole of a fixed grid, or else the box of the shapes. The start's corner is (0, 0)."""
        return Box(0, 0, *self.size) if self.size else self.game.grid.bounds()

    def to_array(self) -> Bytes:
        """Within the bounds: 0 for empty, and 1 to 4 for Square, Triangle, Hexagon and Octagon."""
        box = self.bounds or ONE_CELL
        require_memory(4 * box.area, memory_cap(), f"an array of {box.width:,} x {box.height:,} cells")
        return self.game.grid.window(box)

    def to_text(self) -> str:
        rows = np.frombuffer(LETTERS, np.uint8)[self.to_array()]
        return np.pad(rows, ((0, 0), (0, 1)), constant_values=ord("\n")).tobytes().decode()

    def save(self, path: PathLike) -> None:
        with about_file(path), replacing(as_path(path)) as file:
            file.write(self.to_text().encode())


def polygon(
    start: str | ArrayLike = "SS",
    *,
    generations: Count,
    thresholds: Thresholds | None = None,
    size: tuple[int, int] | None = None,
    progress: Progress | None = None,
) -> PolygonRun:
    """Play from a text grid of `.STHO`, or an array of 0 to 4. A fixed `size` has the start in its middle."""
    generations, thresholds = (
        count_of(generations, "generations"),
        thresholds or Thresholds(),
    )
    cells = parse_grid(start) if isinstance(start, str) else _checked(start)
    if size is not None:
        size = (count_of(size[0], "a width"), count_of(size[1], "a height"))
        spare = (size[1] - cells.shape[0], size[0] - cells.shape[1])
        if min(spare) < 0:
            raise ArgumentError(f"a start of {cells.shape[1]}x{len(cells)} does not fit a grid of {size[0]}x{size[1]}")
        require_memory(size[0] * size[1], memory_cap(), "the grid")
        cells = np.pad(cells, [(extra // 2, 0) for extra in spare])
    game = Game(cells, thresholds, size)
    game.advance(generations, Budget(generations, progress))
    return PolygonRun(generations, dict(zip(SHAPES, game.grid.counts(4), strict=True)), thresholds, size, cells, game)


def random_polygons(width: int, height: int, *, seed: int = 0, density: float = 0.1) -> Bytes:
    """A start for the polygon game, in which each cell is a Square by that chance. A seed always gives the same."""
    if not 0 <= density <= 1:
        raise ArgumentError("a density must be from 0 to 1")
    require_memory(
        12 * (count_of(width, "a width") + 1) * (count_of(height, "a height") + 1), memory_cap(), "the random fill"
    )
    draws = np.random.PCG64(count_of(seed, "a seed")).random_raw((height, width))
    return ((draws >> 32) < int(density * 2**32)).astype(np.uint8)


def read_grid(stream: IO[bytes]) -> Bytes:
    pieces, size = [], 0
    with text_blocks(stream) as blocks:
        for block in blocks:
            require_memory(8 * (size := size + len(block)), memory_cap())
            pieces.append(block)
    return parse_grid("".join(pieces))


def parse_grid(text: str) -> Bytes:
    """Rows may be ragged or indented. Lines that begin with # or ! are comments."""
    if "\0" in text:
        raise FormatError("this is UTF-16 or binary data; save the grid as UTF-8 text")
    rows = []
    for number, line in enumerate(re.split(r"\r*\n|\r", visible(text).rstrip("\x1a")), 1):
        row = "".join(line.replace("\u2026", "...").split())
        if not row.startswith(("#", "!")):
            if stray := re.search(r"[^.STHOstho]", row):
                raise FormatError(f"line {number}: {stray[0]!a} is none of . S T H O")
            rows.append(row)
    if not any(rows):
        raise FormatError("there is no grid here")
    rows = "\n".join(rows).strip("\n").split("\n")
    width = max(map(len, rows))
    require_memory(4 * width * len(rows), memory_cap())
    data = "".join(row.ljust(width, ".") for row in rows).encode().translate(_STATES)
    return np.frombuffer(data, np.uint8).reshape(-1, width)


def _checked(start: ArrayLike) -> Bytes:
    cells = np.asarray(start)
    if cells.ndim != 2 or cells.dtype.kind not in "biu" or not 0 <= cells.min(initial=0) <= cells.max(initial=0) <= 4:
        raise ArgumentError("a start must be text, or an array of two dimensions that holds 0 to 4")
    return cells.astype(np.uint8)
