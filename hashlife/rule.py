"""A rule: how cells change, and the grid on which they do."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from hashlife.errors import RuleError
from hashlife.rules import families
from hashlife.rules.grid import Grid
from hashlife.rules.life_like import BirthOnZero, LifeLike
from hashlife.rules.marked import Marked
from hashlife.rules.symmetry import SQUARE_SYMMETRIES, Matrix, symmetries
from hashlife.rules.table import Table
from hashlife.rules.transitions import Transitions
from hashlife.runtime.lazy import lazy

_RULE_FILE = re.compile(r"(.*\.(?:rule|table|tree))(?::([^/\\]*))?", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True, repr=False)
class Rule:
    """Make one with `Rule.parse`."""

    transitions: Transitions
    grid: Grid | None = None
    """None is the unbounded plane."""

    @staticmethod
    def parse(text: "str | os.PathLike[str] | Rule", named: "Callable[[str], Rule] | None" = None) -> "Rule":
        """Read a spelling such as `B36/S23`, `345/2/4` or `LifeHistory:T20,20`, a name, or the path of a rule file."""
        if isinstance(text, Rule):
            return text
        if not isinstance(text, str | os.PathLike):
            raise RuleError(f"a rule must be text such as 'B3/S23', not {type(text).__name__}")
        if not (parts := _RULE_FILE.fullmatch(text := os.fspath(text))) or "\0" in text:
            return (named or Rule.named)(text)
        from hashlife.rules import lookup

        table = lookup.read_path(Path(parts[1]).expanduser())
        return Rule.named(f"{table}:{parts[2] or ''}", lambda _: table, wins=True)

    @staticmethod
    def named(
        text: str,
        packed_with: Callable[[str], Table | None] | None = None,
        beside: Path | None = None,
        wins: bool = False,
    ) -> "Rule":
        """For text that comes from a file or a page, and so is never a path.

        `packed_with` looks for a table in the pattern's own file. If it `wins`, it comes even before the spellings.
        """
        name, _, suffix = "".join(text.split()).partition(":")
        try:
            transitions = (wins and packed_with and packed_with(name)) or _spelled(name)
            if not transitions:
                from hashlife.rules import lookup

                transitions = lookup.find(name, packed_with, beside)
            return Rule(transitions, Grid.parse(suffix) if suffix else None).checked()
        except RuleError as error:
            raise RuleError(f"rule {text[:120].removesuffix(':')!a} {error}") from None

    def checked(self) -> "Rule":
        transitions, grid = self.transitions, self.grid
        if transitions.radius > 1 and grid and grid.kind not in "PT":
            raise RuleError("has a range above 1, which needs a plane or a torus")
        is_finite = grid and grid.width and grid.height
        if not is_finite and transitions.fills_empty_space:
            raise RuleError("turns empty space on, which needs a bounded grid such as :T100,100")
        return self

    @property
    def states(self) -> int:
        return self.transitions.states

    @property
    def plain(self) -> "Rule":
        """The two-state rule under a History or Super form. Any other rule is its own."""
        return replace(self, transitions=self.transitions.base) if isinstance(self.transitions, Marked) else self

    @property
    def on_plane(self) -> "Rule":
        return replace(self, grid=None)

    @property
    def background_period(self) -> int:
        """2 where empty space alternates, and every other generation is shown inverted. Otherwise 1."""
        return 1 if self.at(1) == self else 2

    @property
    def life_like(self) -> LifeLike:
        assert isinstance(self.transitions, LifeLike)
        return self.transitions

    @property
    def symmetries(self) -> list[Matrix]:
        """The turns and reflections under which a pattern behaves the same, the identity first.

        Those of a table are not worked out. They are taken to be the square's.
        """
        transitions = getattr(self.transitions, "base", self.transitions)
        if not isinstance(transitions, LifeLike | BirthOnZero):
            return SQUARE_SYMMETRIES
        return sorted(
            symmetries(transitions.table)[1], key=[*SQUARE_SYMMETRIES, *symmetries(transitions.table)[1]].index
        )

    def two_state(self, purpose: str) -> "Rule":
        """The plain rule, for what works on nothing else."""
        if not isinstance(self.plain.transitions, LifeLike):
            raise RuleError(f"{purpose} needs a rule of two states on 3x3 cells without B0, not {self}")
        return self.plain

    def at(self, generation: int) -> "Rule":
        """For the engine, which knows no generations: the rule that holds from there on."""
        transitions = self.transitions.at(generation)
        return self if transitions is self.transitions else replace(self, transitions=transitions)

    @lazy
    def _text(self) -> str:
        return str(self.transitions) + (f":{self.grid}" if self.grid else "")

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Rule.parse({str(self)!r})"

    def __reduce__(self) -> tuple[object, ...]:
        return with_rule_lines, (str(self), self.transitions.source if isinstance(self.transitions, Table) else ())


def with_rule_lines(
    text: str,
    lines: Sequence[str],
    packed_with: Callable[[str], Table | None] | None = None,
    beside: Path | None = None,
) -> Rule:
    """A rule, given the lines of a rule file that came with its name. Pickles name this function."""
    if not lines or lines[0].split()[1:2] != [text.partition(":")[0].strip()]:
        return Rule.named(text, packed_with, beside)
    from hashlife.rules import rule_file

    def embedded(name: str) -> Table:
        try:
            return rule_file.parse(lines, name)
        except RuleError as error:
            raise RuleError(f"is broken: in its @RULE section, {error}") from None

    return Rule.named(text, embedded, wins=True)


_spelled = lru_cache(maxsize=256)(families.parse)
LIFE = Rule.parse("B3/S23")
