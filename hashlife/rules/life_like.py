"""Rules of two states on the 3x3 neighbourhood."""

from dataclasses import dataclass

from hashlife.rules import notation
from hashlife.runtime.lazy import lazy

Counts = tuple[frozenset[int], frozenset[int]]
"""The numbers of live neighbours for birth, and those for survival."""


@dataclass(frozen=True)
class LifeLike:
    table: int
    """Bit n is a cell's next state if its 3x3 block, read row by row as a binary number, is n."""

    @lazy
    def counts(self) -> Counts | None:
        """None unless the rule is outer-totalistic on all eight neighbours."""
        return notation.counts_of(self.table, notation.NEIGHBOURS[""])

    def __str__(self) -> str:
        return notation.spell(self.table)
