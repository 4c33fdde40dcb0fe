"""Generations rules, in which a cell that does not survive goes through the higher states before it is empty again."""

import re
from dataclasses import dataclass

from hashlife.rules import notation
from hashlife.rules.life_like import LifeLike
from hashlife.rules.transitions import Transitions


@dataclass(frozen=True)
class Generations(Transitions):
    """Only state 1 counts as a neighbour, and only state 0 gives birth."""

    base: LifeLike
    states: int = 3

    def __str__(self) -> str:
        if parts := re.fullmatch("B(.*)/S(.*?)([HV]?)", notation.spell(self.base.table)):
            return f"{parts[2]}/{parts[1]}/{self.states}{parts[3]}"
        return f"{self.base}/{self.states}"
