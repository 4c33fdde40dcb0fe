"""This module has the one function that draws anything."""

from hashlife.api.loading import Source, load
from hashlife.automata.registry import BY_RUN, AutomatonRun
from hashlife.errors import ArgumentError, LimitError
from hashlife.io.save import PathLike
from hashlife.pattern import BoxLike
from hashlife.pictures.automaton import AutomatonDrawing
from hashlife.pictures.drawing import DEFAULT_SIZE, Drawing, checked_path, require_room
from hashlife.pictures.life import LifeDrawing
from hashlife.pictures.style import Style
from hashlife.rule import Rule
from hashlife.runtime.budget import Progress
from hashlife.runtime.quantities import Count, count_of

LARGEST_SIZE = 10_000
MOST_FRAMES = 2000
"""Few programs can show more than these."""
_DEFAULT_GIF_SIZE = 600
_BYTES_PER_PIXEL = 10
"""Drawing takes at most so much, with many states. A picture of the default size so fits under the least cap."""
_SHORTEST_DELAY = 20
"""Browsers show a frame of fewer milliseconds for a tenth of a second instead."""
_LONGEST_DELAY = 60_000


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
    """Write a picture as PNG, SVG or animated GIF, or return one as text.

    Args:
        subject: A `Pattern`, anything that `load` takes, or the result of `ant`, `worm` or `polygon`. Those three take
            only `size`, `frames`, `delay` and `progress`.
        path: The file to write, whose suffix gives the format. Without it, a pattern is drawn as text.
        generations: A still shows the pattern so much later, and a GIF shows the way there. Without it, a GIF loops
            through one period.
        box: The (x, y, width, height) to show. By default, ships that have flown off are left out.
        whole: Whether to show every cell.
        rule: The rule to use instead of the pattern's own.
        size: The most pixels on the longer side. It is 1200 by default, or 600 for a GIF.
        frames: The most frames in a GIF.
        delay: The milliseconds for which each frame is shown.
        label: Whether to add the generation, the scale and the coordinates.
        highlight: A part whose copies get a colour of their own.
        theme: "dark" or "light".
        zoom: Whether a GIF goes from single cells out to the whole, instead of through time.
        progress: It is called now and then with how much is done, and how much there is to do.

    Returns:
        The text, if there is no path. Otherwise the number of cells that have flown off and are left out, or None if
        there are none.

    Raises:
        ArgumentError: An option makes no sense, or does not go with the subject or the format.
        LimitError: The size, the frames or the delay pass a limit, or the picture does not fit under the memory cap.
        FileError: The file cannot be written.

    Example:
        >>> draw("gosper-gun", "gun.gif", highlight="glider", theme="light")
    """
    is_styled = label or zoom or highlight is not None or theme != "dark"
    has_pattern_options = whole or is_styled or any(option is not None for option in (generations, box, rule))
    if isinstance(subject, AutomatonRun) and (path is None or has_pattern_options):
        raise ArgumentError("only a pattern is drawn as text, or takes other options than size, frames and delay")
    file = None if path is None else checked_path(path)
    is_gif = file is not None and file.suffix.lower() == ".gif"
    frames = count_of(frames, "frames")
    size = _checked_size(size, frames, is_gif)
    if (zoom or delay is not None) and not is_gif:
        raise ArgumentError("zoom and delay are for a GIF")
    if file is None and is_styled:
        raise ArgumentError("a label, a highlight and a theme are for a PNG, SVG or GIF, not for text")
    delay = None if delay is None else _checked_delay(delay)
    # A frame of a zoom is drawn up to twice as wide and high, and then shrunk.
    require_room(size, 4 * _BYTES_PER_PIXEL if zoom else _BYTES_PER_PIXEL)

    drawing: Drawing
    if isinstance(subject, AutomatonRun):
        automaton, end = BY_RUN[type(subject)](subject)
        drawing = AutomatonDrawing(automaton, end, size, progress)
    else:
        pattern = load(subject, rule=rule)
        part = None if highlight is None else load(highlight, rule=pattern.rule.plain.on_plane)
        drawing = LifeDrawing(pattern, generations, box, whole, size, progress, Style(theme, part, label), zoom)
        if file is None:
            return drawing.text()
    assert file
    drawing.save(file, frames, delay)
    return drawing.cells_left_out or None


def _checked_size(size: Count | None, frames: int, is_gif: bool) -> int:
    if size is None:
        size = _DEFAULT_GIF_SIZE if is_gif else DEFAULT_SIZE
    size = count_of(size, "a size")
    if not 0 < size <= LARGEST_SIZE or not 0 < frames <= MOST_FRAMES:
        raise LimitError(
            f"a picture has from 1 to {LARGEST_SIZE:,} pixels a side, and from 1 to {MOST_FRAMES:,} frames"
        )
    return size


def _checked_delay(delay: Count) -> int:
    delay = count_of(delay, "a delay")
    if not _SHORTEST_DELAY <= delay <= _LONGEST_DELAY:
        raise LimitError(f"a frame lasts from {_SHORTEST_DELAY} to {_LONGEST_DELAY:,} milliseconds")
    return delay
