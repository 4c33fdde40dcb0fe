"""Kellie Evans's Larger than Life: birth and survival by the number of live cells within a range."""

import re
from dataclasses import dataclass
from math import isqrt

from hashlife.errors import RuleError
from hashlife.rules.transitions import Transitions

LONGEST_RANGE = 500
_N = "([0-9]{1,7})"
_GOLLYS = rf"r{_N},c{_N},m([01]),s{_N}\.\.{_N},b{_N}\.\.{_N},n([mnc])"
_WITHOUT_MIDDLE = rf"r{_N},c{_N},s{_N}(?:-{_N})?,b{_N}(?:-{_N})?(?:,n([mnc]))?"
_EVANS = rf"{_N},{_N},{_N},{_N},{_N}|r{_N}b{_N}t{_N}s{_N}t{_N}"


@dataclass(frozen=True)
class LargerThanLife(Transitions):
    """Only state 1 counts. With more than two states, a cell that does not survive decays as in Generations."""

    radius: int = 1
    states: int = 2
    counts_itself: bool = True
    survival: tuple[int, int] = (0, 0)
    birth: tuple[int, int] = (0, 0)
    """The least and the greatest count."""
    shape: str = "M"
    """Moore's square, von Neumann's diamond, or a circle."""

    @staticmethod
    def parse(text: str) -> "LargerThanLife | None":
        """Errors complete a sentence that begins with the rule."""
        if parts := re.fullmatch(_GOLLYS, text.lower()):
            *numbers, shape = parts.groups()
        elif parts := re.fullmatch(_WITHOUT_MIDDLE, text.lower()):
            radius, states, least, most, first, last, shape = parts.groups()
            numbers = [radius, states, 0, least, most or least, first, last or first]
        elif parts := re.fullmatch(_EVANS, text.lower()):
            radius, first, last, least, most = filter(None, parts.groups())
            numbers, shape = [radius, 0, 1, least, most, first, last], "m"
        elif re.match("r[0-9]+,", text.lower()):
            raise RuleError("is no Larger than Life rule that we run; write one like R5,C0,M1,S34..58,B34..45,NM")
        else:
            return None
        radius, states, middle, least, most, first, last = map(int, numbers)
        if not 1 <= radius <= LONGEST_RANGE or states > 256:
            raise RuleError(f"must have a range from 1 to {LONGEST_RANGE}, and at most 256 states")
        rule = LargerThanLife(
            radius, max(states, 2), bool(middle), (least, most), (first, last), (shape or "m").upper()
        )
        if least > most or first > last or max(most, last) > rule.cells:
            raise RuleError(f"is impossible: its counts must rise, and end by {rule.cells}")
        return rule

    @property
    def reaches(self) -> list[int]:
        """For each column of the neighbourhood from the middle outwards, how many cells it has above the middle row."""
        r = self.radius
        return [{"M": r, "N": r - x, "C": isqrt(r * r + r - x * x)}[self.shape] for x in range(r + 1)]

    @property
    def cells(self) -> int:
        """In the neighbourhood, with the middle."""
        return 2 * sum(2 * reach + 1 for reach in self.reaches) - (2 * self.radius + 1)

    @property
    def fills_empty_space(self) -> bool:
        return self.birth[0] == 0

    def __str__(self) -> str:
        counts = "S{}..{},B{}..{}".format(*self.survival, *self.birth)
        return f"R{self.radius},C{self.states * (self.states > 2)},M{self.counts_itself:d},{counts},N{self.shape}"
