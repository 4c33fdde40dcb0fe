"""One question about one pattern: its rule, its limits, and the generations reached so far."""

from bisect import bisect_right

from hashlife import engine
from hashlife.engine.direct.cell_list import Tracer
from hashlife.geometry import compare
from hashlife.rules.rule import Rule
from hashlife.runtime import meter
from hashlife.runtime.budget import Progress, Reporter
from hashlife.runtime.lazy import lazy
from hashlife.runtime.limits import memory_cap
from hashlife_rle.tree.quadtree import Quadtree

DEFAULT_LIMIT = 10_000_000
DEFAULT_WORK = 24_000_000
"""Without a limit from the user, work is limited too, since some patterns never get that far."""
_WORK_PER_BYTE = 10

Shift = tuple[int, int]


class OutOfWorkError(Exception):
    """A part of the search that cannot stop half way has taken far more than the default work."""


class Context:
    def __init__(
        self, start: Quadtree, rule: Rule, limit: int | None, progress: Progress | None, work: int = DEFAULT_WORK
    ) -> None:
        self.start, self.rule = start, rule
        self.limit = DEFAULT_LIMIT if limit is None else limit
        self.budget = work + _WORK_PER_BYTE * start.nbytes if limit is None else None
        self.examined = 0
        self._first_reading = meter.reading()
        self._reporter = Reporter(progress, max(self.limit, 1))
        self._times, self._trees = [0], [start]

    @lazy
    def tracer(self) -> Tracer:
        return Tracer(self.rule)

    @property
    def spent(self) -> int:
        return meter.reading() - self._first_reading

    def report(self) -> None:
        by_work = self.limit * self.spent // self.budget if self.budget else 0
        self._reporter(max(min(max(self.examined, by_work), self.limit - 1), 0))

    def advance(self, tree: Quadtree, generations: int) -> Quadtree:
        if self.budget and self.spent > 3 * self.budget:
            raise OutOfWorkError
        self.report()
        if not generations or not tree.root:
            return tree
        cap = memory_cap()
        return engine.advance(tree, self.rule, generations, cap - cap // 4, lambda *_: self.report())

    def remember(self, generation: int, tree: Quadtree) -> None:
        """Keep a state later than all before it. If they take much memory, every other one goes."""
        if len(self._trees) > 4096 or sum(kept.nbytes for kept in self._trees[1:]) > memory_cap() // 8:
            self._times, self._trees = self._times[::2], self._trees[::2]
        self._times.append(generation)
        self._trees.append(tree)

    def state_at(self, generation: int) -> Quadtree:
        index = bisect_right(self._times, generation) - 1
        return self.advance(self._trees[index], generation - self._times[index])

    def shift_between(self, earlier: Quadtree, later: Quadtree) -> Shift | None:
        """How far the cells have moved, if nothing else has changed and the grid is endless that way."""
        meter.add(300 * later.height + later.nbytes // 50)
        return compare.shift_between(earlier, later, self.rule.grid, memory_cap())


class Allowance:
    """A share of work, which runs down as the meter runs."""

    def __init__(self, work: int) -> None:
        self._end = meter.reading() + work

    @property
    def left(self) -> int:
        return max(self._end - meter.reading(), 0)
