"""Rules: which neighbourhoods leave a cell alive, and the grid on which they apply."""

from dataclasses import dataclass
from functools import lru_cache

from hashlife.errors import RuleError
from hashlife.rules import notation
from hashlife.rules.grid import Grid
from hashlife.rules.life_like import LifeLike
from hashlife.rules.names import named_rule
from hashlife.runtime.lazy import lazy
from hashlife_rle.states import unmarked


@dataclass(frozen=True, repr=False)
class Rule:
    """How cells change, and on what grid. Make one with `Rule.parse`."""

    transitions: LifeLike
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

    @property
    def life_like(self) -> LifeLike:
        """For what works on two states alone."""
        return self.transitions

    @lazy
    def _text(self) -> str:
        return str(self.transitions) + (f":{self.grid}" if self.grid else "")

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
        return Rule(LifeLike(table), Grid.parse(suffix) if suffix else None)
    except RuleError as error:
        raise RuleError(f"rule {text[:120]!a} {error}") from None


LIFE = Rule.parse("B3/S23")
