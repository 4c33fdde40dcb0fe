"""What a search is asked to do. Its findings depend on this and on the number of soups, and on nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hashlife.errors import ArgumentError, RuleError
from hashlife.io.soup_ids import encoded, soup_cells, spell_id, symmetry_named
from hashlife.pattern import Pattern
from hashlife.rule import Rule
from hashlife.runtime.quantities import Count, count_of

MOST_LONGEST = 10_000


@dataclass(frozen=True)
class Config:
    seed: str
    rule: str
    symmetry: str
    longest: int
    limit: int | None

    @staticmethod
    def checked(seed: str, rule: Rule | str, symmetry: str, longest: Count, limit: Count | None) -> "Config":
        encoded(seed)
        if (rule := Rule.parse(rule).two_state("a soup search")).grid:
            raise RuleError(f"soups are searched on the unbounded plane, and rule {rule} has a grid")
        if (longest := count_of(longest, "the number of longest-lived soups")) > MOST_LONGEST:
            raise ArgumentError(f"at most {MOST_LONGEST:,} longest-lived soups can be listed")
        limit = None if limit is None else count_of(limit, "a limit")
        return Config(seed, str(rule), symmetry_named(symmetry), longest, limit)

    def id_of(self, number: int) -> str:
        return spell_id(f"{self.seed}{number}", self.symmetry, Rule.parse(self.rule))

    def cells_of(self, numbers: Iterable[int]) -> NDArray[np.uint8]:
        seed = encoded(self.seed)
        return soup_cells([seed + b"%d" % number for number in numbers], self.symmetry)

    def pattern(self, number: int) -> Pattern:
        return Pattern.from_array(self.cells_of([number])[0], rule=self.rule)
