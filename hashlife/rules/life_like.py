"""Rules of two states on the 3x3 neighbourhood."""

from dataclasses import dataclass, field, replace

from hashlife.rules import notation
from hashlife.rules.transitions import Transitions
from hashlife.runtime.lazy import lazy

Counts = tuple[frozenset[int], frozenset[int]]
"""The numbers of live neighbours for birth, and those for survival."""

_ALL = (1 << 512) - 1


@dataclass(frozen=True)
class LifeLike(Transitions):
    table: int
    """Bit n is a cell's next state if its 3x3 block, read row by row as a binary number, is n."""
    name: str | None = field(default=None, compare=False)
    states = 2

    @staticmethod
    def wolfram(number: int) -> "LifeLike":
        """Live cells stay, and each row is born from the one above."""
        return LifeLike(
            sum((((cells >> 4) | (number >> (cells >> 6))) & 1) << cells for cells in range(512)), f"W{number}"
        )

    @lazy
    def counts(self) -> Counts | None:
        """None unless the rule is outer-totalistic on all eight neighbours."""
        return notation.counts_of(self.table, notation.NEIGHBOURS[""])

    @lazy
    def neighbours(self) -> int:
        """The bits of Moore's neighbourhood, unless the rule counts von Neumann's or the hexagonal one."""
        choices = notation.NEIGHBOURS.values()
        return next((bits for bits in choices if notation.counts_of(self.table, bits)), notation.NEIGHBOURS[""])

    def __str__(self) -> str:
        return self.name or notation.spell(self.table)


@dataclass(frozen=True)
class BirthOnZero(Transitions):
    """A rule with B0, as Golly shows it: wherever empty space is alive, the cells shown are the dead ones."""

    table: int
    parity: int = 0
    states = 2

    @property
    def alternates(self) -> bool:
        """If not, empty space is alive at every generation."""
        return not self.table >> 511

    @property
    def shown(self) -> tuple[LifeLike, LifeLike]:
        """What the cells shown do in the first generation, and in the next."""
        on_complement = int(f"{self.table:0512b}"[::-1], 2)
        if not self.alternates:
            return LifeLike(_ALL ^ on_complement), LifeLike(_ALL ^ on_complement)
        even, odd = LifeLike(_ALL ^ self.table), LifeLike(on_complement)
        return (odd, even) if self.parity else (even, odd)

    def at(self, generation: int) -> "BirthOnZero":
        return replace(self, parity=(self.parity + generation) % 2 if self.alternates else 0)

    def __str__(self) -> str:
        return notation.spell(self.table)
