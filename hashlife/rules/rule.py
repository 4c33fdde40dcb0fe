"""Rules: which neighbourhoods leave a cell alive, and the grid on which they apply."""

from dataclasses import dataclass
from functools import lru_cache

from hashlife.errors import RuleError
from hashlife.rules import notation
from hashlife.rules.grid import Grid
from hashlife.rules.names import named_rule
from hashlife.runtime.lazy import lazy
from hashlife_rle.states import unmarked

Counts = tuple[frozenset[int], frozenset[int]]
"""The numbers of live neighbours for birth, and those for survival."""


@dataclass(frozen=True, repr=False)
class Rule:
    """A two-state rule on the 3x3 neighbourhood. Make one with `Rule.parse`."""

    table: int
    """Bit n is a cell's next state if its 3x3 block, read row by row as a binary number, is n."""
    grid: Grid | None = None
    """None is the unbounded plane."""

    @staticmethod
    def parse(text: "str | Rule") -> "Rule":
        """Read a spelling such as `B36/S23`, `23/36`, `B2-a/S12`, `HighLife` or `B3/S23:T20,20`."""
        if isinstance(text, Rule):
            return text
        if not isinstance(text, str):
            raise RuleError(f"a rule must be text such as 'B3/S23', not {type(text).__name__}")
        return _parse(text)

    @lazy
    def counts(self) -> Counts | None:
        """None unless the rule is outer-totalistic on all eight neighbours."""
        return notation.counts_of(self.table, notation.NEIGHBOURS[""])

    @lazy
    def _text(self) -> str:
        return notation.spell(self.table) + (f":{self.grid}" if self.grid else "")

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Rule.parse({str(self)!r})"

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return Rule.parse, (str(self),)


@lru_cache(maxsize=256)
def _parse(text: str) -> Rule:
    transitions, _, suffix = unmarked("".join(text.split())).partition(":")
    try:
        table = notation.parse(named_rule(transitions) or transitions)
        if table & 1:
            raise RuleError("has B0, which turns empty space on; such rules are not supported")
        return Rule(table, Grid.parse(suffix) if suffix else None)
    except RuleError as error:
        raise RuleError(f"rule {text[:120]!a} {error}") from None


LIFE = Rule.parse("B3/S23")
