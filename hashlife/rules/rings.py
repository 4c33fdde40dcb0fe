"""This module describes the symmetries of tables. Each rearranges the ring of a cell's neighbours, which runs clockwise
from the north.
"""

from collections.abc import Iterable, Iterator

_TURNS = {
    "rotate2": 2,
    "rotate3": 3,
    "rotate4": 4,
    "rotate6": 6,
    "rotate8": 8,
}


def arrangements(ring: list[int], symmetry: str) -> Iterable[tuple[int, ...]]:
    """Return every arrangement of the ring under a symmetry, which is named as in a table. Some may be equal."""
    if symmetry == "permute":
        return _distinct_permutations(ring)
    if symmetry == "reflect":  # In one dimension, the ring is the west cell and the east one.
        return [tuple(ring), tuple(reversed(ring))]
    step = len(ring) // _TURNS.get(symmetry.removesuffix("reflect"), 1)
    turned = [(*ring[start:], *ring[:start]) for start in range(0, len(ring), step)]
    if "reflect" not in symmetry:
        return turned
    mirrored = [(north, *reversed(others)) for north, *others in turned]
    return turned + mirrored


def _distinct_permutations(ring: list[int]) -> Iterator[tuple[int, ...]]:
    """Yield each different order once, from the least to the greatest. `itertools` would repeat most of them."""
    ring = sorted(ring)
    while True:
        yield tuple(ring)
        # The next order raises the last entry that has a greater one after it, and sorts what follows.
        rise = next((k for k in reversed(range(len(ring) - 1)) if ring[k] < ring[k + 1]), None)
        if rise is None:
            return
        greater = next(k for k in reversed(range(len(ring))) if ring[k] > ring[rise])
        ring[rise], ring[greater] = ring[greater], ring[rise]
        ring[rise + 1 :] = reversed(ring[rise + 1 :])
