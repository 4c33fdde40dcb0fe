"""Find the turns and reflections that leave a two-state rule as it is."""

from functools import cache
from itertools import product

from hashlife.rules.notation import BLOCKS

Matrix = tuple[int, int, int, int]
"""(a, b, c, d) takes (x, y) to (ax + by, cx + dy)."""
Offset = tuple[int, int]

OFFSETS = [(dx, dy) for dy, dx in product((-1, 0, 1), repeat=2)]
"""These are the cells of a 3x3 block in the order of its bits, highest first."""
SQUARE_SYMMETRIES: list[Matrix] = [
    (1, 0, 0, 1),
    (0, -1, 1, 0),
    (-1, 0, 0, -1),
    (0, 1, -1, 0),
    (-1, 0, 0, 1),
    (1, 0, 0, -1),
    (0, 1, 1, 0),
    (0, -1, -1, 0),
]
"""These are the four clockwise turns, from none at all, and then the four reflections."""

_HEXAGONS = [[(x, y) for x, y in OFFSETS if x * y != lean] for lean in (-1, 1)]
"""A hexagonal grid is the square one without one diagonal, which can be either."""
_BIT_OF = {offset: 256 >> place for place, offset in enumerate(OFFSETS)}


@cache
def symmetries(table: int) -> tuple[list[Offset], list[Matrix]]:
    """Return the cells that touch on the rule's grid, and those of that grid's symmetries that the rule has.

    The grid is the square one, unless the rule lacks some of its symmetries and has more of a hexagonal one's.
    """
    best = (OFFSETS, _kept(table, OFFSETS))
    if len(best[1]) < len(SQUARE_SYMMETRIES):
        for hexagon in _HEXAGONS:
            kept = _kept(table, hexagon)
            if len(kept) > len(best[1]):
                best = (hexagon, kept)
    return best


def _kept(table: int, offsets: list[Offset]) -> list[Matrix]:
    """Return the matrices that only rearrange those cells, and under which every block keeps its fate."""
    kept = []
    for a, b, c, d in product((1, 0, -1), repeat=4):
        moved = {(x, y): (a * x + b * y, c * x + d * y) for x, y in offsets}
        if set(moved.values()) != set(offsets):
            continue
        moved_bits = [(_BIT_OF[old], _BIT_OF[new]) for old, new in moved.items()]
        images = (sum(new for old, new in moved_bits if block & old) for block in range(BLOCKS))
        if all(table >> block & 1 == table >> image & 1 for block, image in enumerate(images)):
            kept.append((a, b, c, d))
    return kept
