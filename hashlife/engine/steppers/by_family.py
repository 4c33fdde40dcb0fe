"""Give each family of rules its block stepper."""

from functools import lru_cache

from hashlife.engine.steppers.bit_planes import BitPlaneStepper
from hashlife.engine.steppers.interface import BlockStepper
from hashlife.rules.larger_than_life import LargerThanLife
from hashlife.rules.life_like import BirthOnZero
from hashlife.rules.table import Table
from hashlife.rules.transitions import Transitions

_MOST_KEPT = 32
"""The engine keeps stores for half as many rules, and one whose empty space blinks has two steppers."""


@lru_cache(maxsize=_MOST_KEPT)
def stepper_for(transitions: Transitions) -> BlockStepper:
    """Return the stepper of a rule. The rarer ones are imported only here, to keep them out of Life's start-up."""
    match transitions:
        case BirthOnZero():
            return BitPlaneStepper(*transitions.shown)
        case LargerThanLife():
            from hashlife.engine.steppers.sums import SumStepper

            return SumStepper(transitions)
        case Table():
            from hashlife.engine.steppers.lookups import LookupStepper

            return LookupStepper(transitions)
    return BitPlaneStepper(transitions, transitions)
