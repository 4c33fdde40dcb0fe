"""One function that draws anything."""

from hashlife.api.loading import Source, load
from hashlife.automata.registry import BY_RUN, AutomatonRun
from hashlife.errors import ArgumentError, LimitError
from hashlife.io.save import PathLike
from hashlife.pattern import BoxLike
from hashlife.pictures.automaton import AutomatonDrawing
from hashlife.pictures.drawing import Drawing, checked_path
from hashlife.pictures.life import LifeDrawing
from hashlife.pictures.style import Style
from hashlife.rule import Rule
from hashlife.runtime.budget import Progress
from hashlife.runtime.limits import memory_cap
from hashlife.runtime.quantities import Count, count_of
from hashlife_rle.limits import require_memory

LARGEST_SIZE, MOST_FRAMES = 10_000, 2000


def draw(
    subject: Source | AutomatonRun,
    path: PathLike | None = None,
    *,
    generations: Count | None = None,
    box: BoxLike | None = None,
    whole: bool = False,
    rule: Rule | str | None = None,
    size: Count | None = None,
    frames: Count = 100,
    delay: Count | None = None,
    label: bool = False,
    highlight: Source | None = None,
    theme: str = "dark",
    zoom: bool = False,
    progress: Progress | None = None,
) -> int | str | None:
    """Write a PNG, SVG or animated GIF, whose longer side has at most `size` pixels. Without a path, return text.

    `generations`, `box`, `whole` and `rule` are for patterns. A still shows the pattern that much later, and a GIF
    shows the way there; without it, a GIF loops through one period. Unless `box` or `whole` is given, ships that
    have flown off are left out. If a file lacks any, the number of their cells is returned.

    A frame lasts `delay` milliseconds. A `label` gives generation, scale and coordinates. The copies of the part
    `highlight` get a colour of their own. With `zoom`, a GIF goes from single cells out to the whole.
    """
    is_styled = label or zoom or highlight is not None or theme != "dark"
    if isinstance(subject, AutomatonRun) and (
        path is None or whole or is_styled or (generations, box, rule) != (None,) * 3
    ):
        raise ArgumentError("only a pattern is drawn as text, or takes other options than size, frames and delay")
    path = None if path is None else checked_path(path)
    is_gif = bool(path and path.suffix.lower() == ".gif")
    size, frames = _checked_size(size, count_of(frames, "frames"), is_gif)
    if (zoom or delay is not None) and not is_gif:
        raise ArgumentError("zoom and delay are for a GIF")
    if path is None and is_styled:
        raise ArgumentError("a label, a highlight and a theme are for a PNG, SVG or GIF, not for text")
    delay = None if delay is None else count_of(delay, "a delay")
    if delay is not None and not 20 <= delay <= 60_000:
        raise LimitError("a frame lasts from 20 to 60,000 milliseconds")
    drawing: Drawing
    if isinstance(subject, AutomatonRun):
        drawing = AutomatonDrawing(*BY_RUN[type(subject)](subject), size, progress)
    else:
        pattern = load(subject, rule=rule)
        part = None if highlight is None else load(highlight, rule=pattern.rule.plain.on_plane)
        drawing = LifeDrawing(pattern, generations, box, whole, size, progress, Style(theme, part, label), zoom)
        if path is None:
            return drawing.text()
    assert path
    drawing.save(path, frames, delay)
    return drawing.cells_left_out or None


def _checked_size(size: Count | None, frames: int, is_gif: bool) -> tuple[int, int]:
    size = (600 if is_gif else 1200) if size is None else count_of(size, "a size")
    if not 0 < size <= LARGEST_SIZE or not 0 < frames <= MOST_FRAMES:
        raise LimitError(
            f"a picture has from 1 to {LARGEST_SIZE:,} pixels a side, and from 1 to {MOST_FRAMES:,} frames"
        )
    what = f"a GIF of {frames:,} frames, {size:,} pixels a side," if is_gif else f"a picture {size:,} pixels a side"
    require_memory(size * size * (2 * frames if is_gif else 6), max(memory_cap(), 128 << 20), what)
    return size, frames
