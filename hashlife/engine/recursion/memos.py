"""What is remembered of one rule from step to step. It is only a cache."""

from typing import NamedTuple

import numpy as np

from hashlife.engine.recursion.worker import Worker
from hashlife.engine.steppers.by_family import stepper_for
from hashlife.engine.store.collector import Pin, collect
from hashlife.engine.store.copy import copy_out
from hashlife.engine.store.memory_layout import DONE, PARTIAL, WHOLE
from hashlife.engine.store.node_measures import (
    EAST,
    NORTH,
    POPULATION,
    SOUTH,
    TALLEST_MEASURED,
    TOO_MANY,
    WEST,
    Measures,
)
from hashlife.engine.store.store import Store
from hashlife.engine.tuning import Tuning
from hashlife.errors import MemoryCapError
from hashlife.rules.transitions import Transitions
from hashlife.runtime.quantities import format_size
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import EMPTY, Quadtree


class Root(NamedTuple):
    """A pattern in a store, for as long as the store's epoch is the same."""

    transitions: Transitions
    epoch: object
    height: int
    node: int
    x: int
    y: int


class Memos:
    """`others` are the engine's memos that no step is using, the oldest first. They share the cap with these."""

    def __init__(self, transitions: Transitions, others: dict[Transitions, "Memos"], tuning: Tuning) -> None:
        self.transitions, self.stepper = transitions, stepper_for(transitions)
        self.store = Store(self.stepper.leaf_bytes, tuning.least_shared_rows)
        self._others, self._tuning = others, tuning
        self.worker: Worker | None = None
        self._measures: dict[int, Measures] = {}
        self._measured_epoch = self.store.epoch
        self._generations = self._steps = self._tallest_again = self._fresh_bytes = self.measure_bytes = 0

    @property
    def nbytes(self) -> int:
        return self.store.nbytes + self.measure_bytes

    def has_piled_up(self) -> bool:
        """Ask before each step. Many steps may have left far more than starting afresh would take."""
        self._steps += 1
        if self._steps >= 2 and not self._fresh_bytes:
            self._fresh_bytes = self.store.nbytes
        tuning = self._tuning
        return self._steps > tuning.steps_remembered and self.nbytes > tuning.always_kept_bytes + 4 * self._fresh_bytes

    def clear(self) -> None:
        self.store.clear()
        self.drop_measures()
        self._steps, self._fresh_bytes = 1, 0

    def drop_measures(self) -> int:
        """Return the bytes that this frees."""
        freed, self._measures, self.measure_bytes = self.measure_bytes, {}, 0
        return freed

    def worker_for(self, generations: int, tallest: int, cap: int) -> Worker:
        """Results that do not hold for that count are forgotten."""
        worker, store = self.worker, self.store
        if not worker or worker.cap != cap or not tallest <= worker.tallest <= tallest + 8:
            earlier, worker = worker, Worker(store, self.stepper, tallest + 2, cap)
            if earlier:
                worker.go_on_from(earlier)
            self.worker = worker
        if worker.generations != generations:
            worker.set_generations(generations)
        if changed := generations ^ self._generations:
            # A PARTIAL result depends on the count's bits below a WHOLE result's generations.
            lowest = ((changed & -changed) // self.stepper.generations).bit_length() + 1
            for pair in store.tables[lowest:]:
                if pair[PARTIAL].count > 1:
                    store.empty(pair[PARTIAL])
            self._generations = generations
        if len(store.tables) <= tallest:
            store.extend_to(tallest)
        self._tallest_again = min(len(store.tables) - 2, worker.tallest - 1) if tallest < TALLEST_MEASURED - 10 else 0
        return worker

    def step_again(self, root: Root, generations: int) -> Root | None:
        """A loop's fast path: the same count as last time, with no room made and no look at the clock.

        None if that will not do. A `Descent` then finds what was done in the memos.
        """
        worker, height = self.worker, root.height
        if not worker or worker.generations != generations or height >= self._tallest_again:
            return None
        if worker.solved >= self._tuning.work_alone:  # The last step was long, and so will this one be.
            return None
        self._steps += 1
        if (
            worker.recentre(height, root.node) != DONE
            or worker.walk(self._tuning.work_alone) != DONE
            or not worker.result
        ):
            return None
        side, move = self.stepper.shape.side, worker.moves.item
        return Root(
            root.transitions,
            root.epoch,
            worker.top - 1,
            worker.result,
            root.x + side * move(0),
            root.y + side * move(1),
        )

    def bytes_of_others(self) -> int:
        return sum([other.nbytes for other in self._others.values() if other is not self]) if self._others else 0

    def drop_another(self) -> int:
        """Return the bytes that this frees, or 0 if there is no other."""
        oldest = next((key for key, other in self._others.items() if other is not self), None)
        return self._others.pop(oldest).nbytes if oldest else 0

    def tree_of(self, root: Root, cap: int) -> Quadtree:
        if not root.node:
            return EMPTY
        node, side = np.array([root.node], np.int32), self.stepper.shape.side
        tree = copy_out(self.store, root.height, root.node, side, cap - self.nbytes - self.bytes_of_others())
        if not tree:
            sum(iter(self.drop_another, 0), self.drop_measures())
            collect(self.store, [Pin(root.height, WHOLE, node)], 0)
            tree = copy_out(self.store, root.height, int(node[0]), side, cap - self.nbytes)
        if not tree:
            raise does_not_fit(cap)
        return self.stepper.from_stored(tree._replace(x=tree.x + root.x, y=tree.y + root.y), cap)

    def population_of(self, root: Root, cap: int) -> int | None:
        """None if it must be counted on the tree."""
        return self._measure(POPULATION, root, cap)

    def bounds_of(self, root: Root, cap: int) -> Box | None:
        """Likewise."""
        west, north, east, south = (self._measure(side, root, cap) for side in (WEST, NORTH, EAST, SOUTH))
        if west is None or north is None or east is None or south is None:
            return None
        side = self.stepper.shape.side << root.height
        return Box(root.x + west, root.y + north, side - west - east, side - north - south)

    def _measure(self, what: int, root: Root, cap: int) -> int | None:
        if self._measured_epoch is not root.epoch:
            self._measured_epoch = root.epoch
            self.drop_measures()
        if not (measures := self._measures.get(what)):
            measures = self._measures[what] = Measures(self.store, self.stepper.shape, what)
        if (found := measures.of(root.height, root.node)) is None:
            self.measure_bytes += measures.make_room(cap - self.nbytes - self.bytes_of_others())
            found = measures.of(root.height, root.node)
        return None if found == TOO_MANY else found


def does_not_fit(cap: int) -> MemoryCapError:
    return MemoryCapError(f"the live pattern does not fit under the memory cap of {format_size(cap)}")
