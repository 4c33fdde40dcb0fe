"""Which block stepper a family of rules gets."""

from functools import lru_cache

from hashlife.engine.steppers.bit_planes import BitPlaneStepper
from hashlife.engine.steppers.interface import BlockStepper
from hashlife.rules.larger_than_life import LargerThanLife
from hashlife.rules.life_like import BirthOnZero
from hashlife.rules.table import Table
from hashlife.rules.transitions import Transitions


@lru_cache(maxsize=32)
def stepper_for(transitions: Transitions) -> BlockStepper:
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
