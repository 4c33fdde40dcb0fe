"""Which block stepper a family of rules gets."""

from functools import lru_cache

from hashlife.engine.steppers.bit_planes import BitPlaneStepper
from hashlife.engine.steppers.interface import BlockStepper
from hashlife.rules.life_like import LifeLike


@lru_cache(maxsize=16)
def stepper_for(transitions: LifeLike) -> BlockStepper:
    return BitPlaneStepper(transitions)
