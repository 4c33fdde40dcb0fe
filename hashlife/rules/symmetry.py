"""The turns and reflections that leave a rule as it is."""

from functools import cache
from itertools import product

Matrix = tuple[int, int, int, int]
"""(a, b, c, d) takes (x, y) to (ax + by, cx + dy)."""
Offset = tuple[int, int]

OFFSETS = [(dx, dy) for dy, dx in product((-1, 0, 1), repeat=2)]
"""In the order of a neighbourhood's bits, highest first."""
SQUARE_SYMMETRIES: list[Matrix] = [
    *((1, 0, 0, 1), (0, -1, 1, 0), (-1, 0, 0, -1), (0, 1, -1, 0)),
    *((-1, 0, 0, 1), (1, 0, 0, -1), (0, 1, 1, 0), (0, -1, -1, 0)),
]
"""The four clockwise turns, and the four reflections."""
_GRIDS = [OFFSETS, *([offset for offset in OFFSETS if offset[0] * offset[1] != lean] for lean in (-1, 1))]
"""The square grid, and the hexagonal one leaning either way."""


@cache
def symmetries(table: int) -> tuple[list[Offset], list[Matrix]]:
    """The cells that touch on the rule's grid, and those of that grid's symmetries that the rule has."""
    square, *hexagonal = ((offsets, _kept(table, offsets)) for offsets in _GRIDS)
    return square if len(square[1]) == 8 else max([square, *hexagonal], key=lambda found: len(found[1]))


def _kept(table: int, offsets: list[Offset]) -> list[Matrix]:
    kept = []
    for a, b, c, d in product((1, 0, -1), repeat=4):
        moved = {(x, y): (a * x + b * y, c * x + d * y) for x, y in offsets}
        if set(moved.values()) == set(offsets):
            bits = [(256 >> OFFSETS.index(old), 256 >> OFFSETS.index(new)) for old, new in moved.items()]
            images = (sum(new for old, new in bits if cells & old) for cells in range(512))
            if all((table >> cells) & 1 == (table >> image) & 1 for cells, image in enumerate(images)):
                kept.append((a, b, c, d))
    return kept
