"""The lifespan: the first generation from which a pattern is just its final objects, moving freely."""

from hashlife.analysis.context import Context
from hashlife.analysis.objects.collisions import collisions
from hashlife.analysis.objects.objects import Objects

_CHUNK = 32


def find_lifespan(context: Context, ash: Objects) -> int:
    """`ash` is the pattern at its epoch, and never meets after it.

    Wound back, the objects are a true evolution except where they meet. Between collisions, a pattern that
    equals them goes on doing so, which allows a binary search. During collisions each generation is compared.
    """

    def is_settled(generation: int) -> bool:
        return ash.make_up(context.state_at(generation), generation)

    def first_settled(unsettled: int, settled: int) -> int:
        while settled - unsettled > 1:
            middle = (unsettled + settled) // 2
            unsettled, settled = (unsettled, middle) if is_settled(middle) else (middle, settled)
        return settled

    settled = ash.epoch
    for first, last in collisions(ash, 0).spans_before(ash.epoch):
        if last + 1 < settled and not is_settled(last + 1):
            return first_settled(last + 1, settled)
        for end in range(last + 1, first, -_CHUNK):
            start = max(end - _CHUNK, first)
            states = [context.state_at(start)]
            while len(states) < end - start:
                states.append(context.advance(states[-1], 1))
            for generation in reversed(range(start, end)):
                if not ash.make_up(states.pop(), generation):
                    return generation + 1
        settled = first
    return 0 if not settled or is_settled(0) else first_settled(0, settled)
