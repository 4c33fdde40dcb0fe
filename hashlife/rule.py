"""Rules: which neighbourhoods give birth to a cell, and which let it survive."""

import re
from dataclasses import dataclass

from hashlife.errors import RuleError

_SPELLINGS = [
    re.compile(spelling, re.IGNORECASE | re.ASCII)
    for spelling in (
        r"B(?P<birth>\d*)[/_]?S(?P<survival>\d*)",
        r"S(?P<survival>\d*)[/_]?B(?P<birth>\d*)",
        r"(?P<survival>\d*)/(?P<birth>\d*)",
    )
]


@dataclass(frozen=True, repr=False)
class Rule:
    """An outer-totalistic rule: the numbers of live neighbours for birth and for survival."""

    birth: frozenset[int]
    survival: frozenset[int]

    def __post_init__(self) -> None:
        if not self.birth | self.survival <= set(range(9)):
            raise RuleError(f"rule {self} is impossible: a cell has 0 to 8 neighbours")
        if 0 in self.birth:
            raise RuleError(f"rule {self} has B0, which fills the endless plane; such rules are not supported")

    @classmethod
    def parse(cls, text: "str | Rule") -> "Rule":
        """Read `B36/S23`, `S23/B36` or `23/36` in any case."""
        if isinstance(text, Rule):
            return text
        compact = "".join(str(text).split())
        if compact.lower() == "life":
            return LIFE
        for spelling in _SPELLINGS:
            if parts := spelling.fullmatch(compact):
                return cls(frozenset(map(int, parts["birth"])), frozenset(map(int, parts["survival"])))
        raise RuleError(f"unknown rule {text!r}; write it like B3/S23")

    def __str__(self) -> str:
        birth, survival = ("".join(map(str, sorted(counts))) for counts in (self.birth, self.survival))
        return f"B{birth}/S{survival}"

    def __repr__(self) -> str:
        return f"Rule.parse({str(self)!r})"


LIFE = Rule(frozenset({3}), frozenset({2, 3}))
