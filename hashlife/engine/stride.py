"""Where a long run is cut into steps, a stride says how many generations to take at a time."""

import math


class Stride:
    """A stride doubles after a step that cost less than `cheap`, and halves after one that cost more than `dear`.

    It stays a divisor of the distance covered, since powers of two in step with each other suit Hashlife. It stops
    doubling at `longest`. Only after steps that cost less than `trivial` does it leap, further each time, because
    Hashlife runs away once a pattern is regular. Costs are in any unit that the caller likes.
    """

    def __init__(
        self, generations: int, cheap: float, dear: float = math.inf, longest: float = math.inf, trivial: float = 0
    ) -> None:
        self.generations = generations
        self._cheap = cheap
        self._dear = dear
        self._longest = longest
        self._trivial = trivial
        self._trivial_steps_in_a_row = 0
        self._covered = 0

    def note(self, cost: float) -> None:
        """Take note that a step of `generations` had that cost, and set the length of the next."""
        self._covered += self.generations
        if cost < self._trivial:
            self._trivial_steps_in_a_row += 1
            self.generations <<= self._trivial_steps_in_a_row
            return
        self._trivial_steps_in_a_row = 0
        would_stay_a_divisor = self._covered % (2 * self.generations) == 0
        if cost > self._dear:
            self.generations = max(self.generations // 2, 1)
        elif cost < self._cheap and would_stay_a_divisor and self.generations < self._longest:
            self.generations *= 2
