"""Objects of one velocity stay as near as they are for ever, so neighbours among them are checked in full."""

from collections.abc import Hashable, Iterator
from math import lcm

import numpy as np

from hashlife.analysis.objects.collisions import REACH
from hashlife.analysis.objects.grouping import members, near_groups
from hashlife.analysis.objects.objects import Objects
from hashlife.analysis.objects.shapes import Placing, Recogniser, Shape, SmallShape
from hashlife.analysis.tracing import KEY_REACH, ROW
from hashlife.runtime import costs
from hashlife_rle.digits import Places


class SameVelocityGroups:
    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self._wholes: dict[Hashable, Shape | None] = {}

    def groups(self, objects: Objects) -> Iterator[tuple[Places, Shape | None]]:
        """Each group of two or more neighbours and, if they leave each other alone, the shape they make up."""
        placings = objects.placings()
        for alike in objects.by_velocity.values():
            labels = near_groups(objects.corners[alike], REACH, objects.budget) if len(alike) > 1 else None
            for group in () if labels is None else members(labels, np.flatnonzero(np.bincount(labels) > 1)):
                chosen = [placings[index] for index in alike[group].tolist()]
                _, left, top = min(chosen, key=lambda placing: (placing[2], placing[1]))
                parts = tuple((shape, x - left, y - top) for shape, x, y in chosen)
                if parts not in self._wholes:
                    self._wholes[parts] = self._whole(parts)
                objects.budget.spend(costs.LOOKING_UP_A_GROUP.of(len(parts)))
                yield alike[group], self._wholes[parts]

    def _whole(self, parts: tuple[Placing, ...]) -> Shape | None:
        period = lcm(*(shape.period for shape, _, _ in parts))
        traces = [(shape, y * ROW + x) for shape, x, y in parts if isinstance(shape, SmallShape)]
        if len(traces) < len(parts) or max(max(abs(x), y) for _, x, y in parts) >= KEY_REACH:
            return None

        def keys_at(generation: int) -> np.ndarray:
            phases = []
            for shape, anchor in traces:
                (laps, rest), (dx, dy) = divmod(generation, shape.period), shape.displacement
                phases.append(shape.trace.phase(rest) + (anchor + laps * (dy * ROW + dx)))
            self._recogniser.context.budget.spend(costs.JOINING_PHASES.of(len(phases)))
            return np.sort(np.concatenate(phases))

        whole = self._recogniser.small_shape(keys_at(0), period)
        if not isinstance(whole, SmallShape) or whole.period != period:
            return None
        return whole if all(np.array_equal(keys_at(k), whole.trace.phase(k)) for k in range(period + 1)) else None
