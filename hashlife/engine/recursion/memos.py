"""What is remembered of one rule from step to step. It is only a cache."""

from hashlife.engine.steppers.choice import stepper_for
from hashlife.engine.store.layout import PARTIAL
from hashlife.engine.store.store import Store
from hashlife.engine.tuning import Tuning
from hashlife.rules.transitions import Transitions


class Memos:
    """`others` are the engine's memos that no step is using, the oldest first. They share the cap with these."""

    def __init__(self, transitions: Transitions, others: dict[Transitions, "Memos"], tuning: Tuning) -> None:
        self.stepper = stepper_for(transitions)
        self.store = Store(self.stepper.leaf_bytes, tuning.least_shared_rows)
        self._others, self._tuning = others, tuning
        self._generations = self._steps = self._fresh_bytes = 0

    def begin_step(self, generations: int) -> None:
        """Forget what no longer holds, and start afresh if many steps have piled up far more than that takes."""
        store, tuning = self.store, self._tuning
        self._steps += 1
        if self._steps == 2:
            self._fresh_bytes = store.nbytes
        if self._steps > tuning.steps_remembered and store.nbytes > tuning.always_kept_bytes + 4 * self._fresh_bytes:
            store.clear()
            self._steps = 1
        if changed := generations ^ self._generations:
            # A PARTIAL result depends on the count's bits below a WHOLE result's generations.
            lowest = ((changed & -changed) // self.stepper.generations).bit_length() + 1
            for pair in store.tables[lowest:]:
                if pair[PARTIAL].count > 1:
                    store.empty(pair[PARTIAL])
        self._generations = generations

    def bytes_of_others(self) -> int:
        return sum(other.store.nbytes for other in self._others.values())

    def drop_another(self) -> int:
        """Return the bytes that this frees, or 0 if there is no other."""
        return self._others.pop(next(iter(self._others))).store.nbytes if self._others else 0
