"""The ant's first stage, in which its picture keeps coming back to a symmetric one."""

from collections.abc import Callable, Iterable

Cell = tuple[int, int]

LAST_CHECKED_STEP = 20_000


def end_of_symmetry(colours: dict[Cell, int], steps: Iterable[tuple[int, Cell]]) -> int | None:
    """The last symmetric step s after which none comes by step 4s + 1000. None if they are still coming.

    Each of `steps` is the colour that the ant leaves, and its move.
    """
    x = y = last = step = 0
    sum_x, sum_y = (sum(cell[axis] for cell in colours) for axis in (0, 1))
    for step, (colour, (dx, dy)) in enumerate(steps, 1):
        change = bool(colour) - bool(colours.pop((x, y), 0))
        if colour:
            colours[x, y] = colour
        sum_x, sum_y, x, y = sum_x + change * x, sum_y + change * y, x + dx, y + dy
        if _is_symmetric(colours, sum_x, sum_y):
            last = step
        if step >= 4 * last + 1000:
            return last
    return None if step == LAST_CHECKED_STEP else last


def _is_symmetric(colours: dict[Cell, int], sum_x: int, sum_y: int) -> bool:
    """Under a mirror or a half turn. Either must keep the centre of mass, which rules most out at once."""
    count = len(colours) or 1
    (across, x_rest), (down, y_rest) = divmod(2 * sum_x, count), divmod(2 * sum_y, count)
    (gap, gap_rest), (total, total_rest) = divmod(sum_x - sum_y, count), divmod(sum_x + sum_y, count)

    def keeps(image: Callable[[int, int], Cell]) -> bool:
        return all(colours.get(image(*cell)) == colour for cell, colour in colours.items())

    return (
        (not x_rest and keeps(lambda x, y: (across - x, y)))
        or (not y_rest and keeps(lambda x, y: (x, down - y)))
        or (not x_rest and not y_rest and keeps(lambda x, y: (across - x, down - y)))
        or (not gap_rest and keeps(lambda x, y: (y + gap, x - gap)))
        or (not total_rest and keeps(lambda x, y: (total - y, total - x)))
    )
