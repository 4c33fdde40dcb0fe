"""The findings for some soups in a row. Totals add up, so it does not matter how soups are shared out."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hashlife.soups.seeds import Seed

SAMPLES = 3
OLDEST = 1 << 62
"""A bound that stands for any lifespan from here on."""


@dataclass
class Totals:
    soups: int = 0
    census: Counter[str] = field(default_factory=Counter)
    samples: dict[str, list[int]] = field(default_factory=dict)
    """The numbers of the first few soups that hold each object."""
    growing: list[tuple[int, bool, str]] = field(default_factory=list)
    """A number, whether the growth is proved, and the reason."""
    undecided: list[tuple[int, str]] = field(default_factory=list)
    longest: list[tuple[int, int]] = field(default_factory=list)
    """A number and its proved lifespan, longest first."""
    contenders: NDArray[np.int64] = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    """Numbers that may yet be among the longest, each with a bound on its lifespan."""
    errors: list[tuple[int | str, str]] = field(default_factory=list)
    seeds: dict[int, Seed] = field(default_factory=dict)
    """In a search of the user's own: the ids of those that are no patterns, and the seeds of all numbers above."""

    def numbers(self) -> set[int]:
        rows: list[tuple[int, *tuple[object, ...]]] = [*self.growing, *self.undecided, *self.longest]
        return {row[0] for row in rows}.union(self.contenders[:, 0].tolist(), *self.samples.values())

    def contend(self, numbers: NDArray[np.int64], ages: NDArray[np.int64], least_age: int) -> None:
        self.contenders = np.concatenate([self.contenders, np.stack([numbers, ages], axis=1)[ages >= least_age]])

    def count(self, codes: dict[str, int], times: int, numbers: list[int]) -> None:
        for code, count in codes.items():
            self.census[code] += count * times
            self._add_samples(code, numbers)

    def __add__(self, later: "Totals") -> "Totals":
        """The later one has no proved lifespans."""
        both = Totals(
            self.soups + later.soups,
            self.census + later.census,
            dict(self.samples),
            self.growing + later.growing,
            self.undecided + later.undecided,
            self.longest,
            np.concatenate([self.contenders, later.contenders]),
            self.errors + later.errors,
        )
        for code, numbers in later.samples.items():
            both._add_samples(code, numbers)
        if seeds := self.seeds | later.seeds:
            both.seeds = {number: seeds[number] for number in both.numbers()}
        return both

    def _add_samples(self, code: str, numbers: list[int]) -> None:
        self.samples[code] = sorted({*self.samples.get(code, ()), *numbers})[:SAMPLES]
