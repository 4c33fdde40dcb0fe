"""One function that draws anything."""

from hashlife.automata.ant.picture import AntDrawing
from hashlife.automata.ant.run import AntRun
from hashlife.automata.polygon.picture import PolygonDrawing
from hashlife.automata.polygon.run import PolygonRun
from hashlife.automata.worm.picture import WormDrawing
from hashlife.automata.worm.run import WormRun
from hashlife.errors import ArgumentError, LimitError
from hashlife.io.save import PathLike
from hashlife.pattern import Pattern, checked_box
from hashlife.pictures.drawing import Drawing, checked_path
from hashlife.pictures.life import LifeDrawing
from hashlife.runtime.budget import Progress
from hashlife.runtime.limits import memory_cap
from hashlife.runtime.quantities import count_of
from hashlife_rle.limits import require_memory
from hashlife_rle.tree.measure import Bounds

LARGEST_SIZE, MOST_FRAMES = 10_000, 2000


def draw(
    subject: Pattern | AntRun | WormRun | PolygonRun,
    path: PathLike,
    *,
    generations: int | None = None,
    box: Bounds | None = None,
    size: int | None = None,
    frames: int = 100,
    progress: Progress | None = None,
) -> int | None:
    """Write a PNG, SVG or animated GIF, whose longer side has at most `size` pixels.

    `generations` and `box` are for patterns. A still shows the pattern that much later, and a GIF shows the
    way there; without it, a GIF loops through one period. Without a box, ships that have flown off are left out.
    If there are any, the number of their cells is returned.
    """
    path = checked_path(path)
    is_gif = path.suffix.lower() == ".gif"
    size = (600 if is_gif else 1200) if size is None else count_of(size, "a size")
    if not 0 < size <= LARGEST_SIZE or not 0 < count_of(frames, "frames") <= MOST_FRAMES:
        raise LimitError(
            f"a picture has from 1 to {LARGEST_SIZE:,} pixels a side, and from 1 to {MOST_FRAMES:,} frames"
        )
    if not isinstance(subject, Pattern) and (generations is not None or box is not None):
        raise ArgumentError("generations and box are for patterns only")
    what = f"a GIF of {frames:,} frames," if is_gif else "a picture"
    needed = size * size * (2 * frames if is_gif else 6)
    require_memory(needed, max(memory_cap(), 128 << 20), f"{what} {size:,} pixels a side{',' * is_gif}")
    drawing: Drawing
    match subject:
        case Pattern():
            drawing = life_drawing(subject, generations, box, size, progress)
        case AntRun():
            drawing = AntDrawing(subject, size, progress)
        case WormRun():
            drawing = WormDrawing(subject, size, progress)
        case PolygonRun():
            drawing = PolygonDrawing(subject, size)
        case _:
            raise ArgumentError(f"a {type(subject).__name__} cannot be drawn")
    drawing.save(path, frames)
    return drawing.cells_left_out or None


def life_drawing(
    pattern: Pattern, generations: int | None, box: Bounds | None, size: int, progress: Progress | None
) -> LifeDrawing:
    if box is not None and not all((box := checked_box(box))[2:]):
        raise ArgumentError("a box to draw must not be empty")
    return LifeDrawing(
        pattern, None if generations is None else count_of(generations, "generations"), box, size, progress
    )
