"""How many generations to take at a time, where a long run is cut into steps."""

import math


class Stride:
    """It doubles after a step that cost less than `cheap`, and halves after one that cost more than `dear`.

    It stays a divisor of the distance covered, since powers of two in step with each other suit Hashlife. Only after
    steps that cost less than `trivial` does it leap, ever further: Hashlife runs away once a pattern is regular.
    """

    def __init__(
        self, generations: int, cheap: float, dear: float = math.inf, longest: float = math.inf, trivial: float = 0
    ) -> None:
        self.generations, self._cheap, self._dear, self._longest = generations, cheap, dear, longest
        self._trivial, self._trivial_steps, self._covered = trivial, 0, 0

    def note(self, cost: float) -> None:
        self._covered += self.generations
        self._trivial_steps = self._trivial_steps + 1 if cost < self._trivial else 0
        if self._trivial_steps:
            self.generations <<= self._trivial_steps
        elif cost > self._dear:
            self.generations = max(self.generations // 2, 1)
        elif cost < self._cheap and self._covered % (2 * self.generations) == 0 and self.generations < self._longest:
            self.generations *= 2
