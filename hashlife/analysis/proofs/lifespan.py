"""Find the lifespan: the first generation from which a pattern is just its final objects, moving freely."""

from hashlife.analysis.context import Context
from hashlife.analysis.objects.collisions import collisions
from hashlife.analysis.objects.objects import Objects

_TREES_AT_ONCE = 32
"""The engine only steps forwards, so to go backwards, so many generations are made at a time and then compared."""


def find_lifespan(context: Context, ash: Objects) -> int:
    """Return the lifespan, given the objects that the pattern is at their epoch, and which never meet after it.

    Wound back, the objects are a true evolution except where they meet. So between collisions, a pattern that once
    equals them goes on doing so, which allows a binary search. During a collision, every generation is compared.
    """
    settled = ash.epoch  # From this generation on, the pattern is known to equal the objects.
    for first, last in collisions(ash, 0).spans_before(ash.epoch):
        if not _is_settled(context, ash, last + 1):
            return _first_settled(context, ash, last + 1, settled)
        unsettled = _last_unsettled(context, ash, first, last)
        if unsettled is not None:
            return unsettled + 1
        settled = first
    if _is_settled(context, ash, 0):
        return 0
    return _first_settled(context, ash, 0, settled)


def _is_settled(context: Context, ash: Objects, generation: int) -> bool:
    return generation == ash.epoch or ash.make_up(context.tree_at(generation), generation)


def _first_settled(context: Context, ash: Objects, unsettled: int, settled: int) -> int:
    """Return the first settled generation between two, in a span in which the objects do not meet."""
    while settled - unsettled > 1:
        middle = (unsettled + settled) // 2
        if _is_settled(context, ash, middle):
            settled = middle
        else:
            unsettled = middle
    return settled


def _last_unsettled(context: Context, ash: Objects, first: int, last: int) -> int | None:
    """Return the last generation from `first` to `last` at which the pattern is not the objects, if there is one."""
    for end in range(last + 1, first, -_TREES_AT_ONCE):
        start = max(end - _TREES_AT_ONCE, first)
        trees = [context.tree_at(start)]
        for _ in range(start + 1, end):
            trees.append(context.advance(trees[-1], 1))
        for generation in reversed(range(start, end)):
            if not ash.make_up(trees.pop(), generation):
                return generation
    return None
