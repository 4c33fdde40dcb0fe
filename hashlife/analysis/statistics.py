"""The figures that LifeWiki gives for a pattern, by its definitions."""

import math
from dataclasses import dataclass, replace

import numpy as np

from hashlife.analysis.context import Context, Shift
from hashlife.analysis.findings import Findings
from hashlife.analysis.objects.cells import Cells
from hashlife.analysis.objects.objects import Objects
from hashlife.analysis.objects.periods import prime_factors
from hashlife.analysis.proofs.trend import populations
from hashlife.analysis.report import naming
from hashlife.analysis.tracing import KEY_REACH, ROW, Keys
from hashlife.rules import notation
from hashlife.rules.symmetry import OFFSETS, SQUARE_SYMMETRIES
from hashlife.runtime.budget import Budget
from hashlife_rle.tree import measure
from hashlife_rle.tree.box import NO_BOX, Box

_MOST_PHASES, _MOST_CELLS = 100_000, 30_000_000
"""The cells are those of all phases together."""
_MOST_GENERATIONS = 1_000_000


@dataclass(frozen=True)
class Statistics:
    """What does not apply is None, and so is what would take too long. `reason` says which."""

    kind: str
    reason: str | None = None
    period: int | None = None
    displacement: Shift | None = None
    mod: int | None = None
    heat: float | None = None
    volatility: float | None = None
    strict_volatility: float | None = None
    rotor: int | None = None
    stator: int | None = None
    min_population: int | None = None
    max_population: int | None = None
    bounds: Box | None = None
    rule_min: str | None = None
    rule_max: str | None = None
    lifespan: int | None = None
    first_population: int | None = None
    peak_population: int | None = None
    peak_generation: int | None = None
    final_population: int | None = None


def statistics(findings: Findings) -> Statistics:
    known, context = findings.classification(), findings.context
    context.budget = Budget()
    first = measure.population(context.start)
    found = Statistics(known.kind, None, known.period, known.displacement, first_population=first)
    if not isinstance(findings.fate, Objects):
        return replace(found, reason=findings.lifespan().reason)
    if known.period is None:
        return _of_methuselah(found, context, findings.fate, findings.settled_at)
    box = measure.bounds(context.start) or NO_BOX
    if known.period > _MOST_PHASES or known.period * first > _MOST_CELLS or box.longer_side > KEY_REACH // 2:
        return replace(found, reason="it is too large to go through every phase")
    return _of_cycle(found, context, known.period, box) if first else found


def _of_methuselah(found: Statistics, context: Context, ash: Objects, lifespan: int) -> Statistics:
    found = replace(found, lifespan=lifespan, final_population=measure.population(context.state_at(lifespan)))
    generations = lifespan + math.lcm(*(shape.period for shape in ash.shapes))  # The ash has its ups and downs.
    if generations > _MOST_GENERATIONS:
        return replace(found, reason="it lives too long for its peak to be sought in every generation")
    series: list[int] = []
    for chunk in populations(context, context.start):
        series += chunk
        if len(series) >= generations:
            break
    return replace(found, peak_population=max(series), peak_generation=series.index(max(series)))


def _of_cycle(found: Statistics, context: Context, period: int, box: Box) -> Statistics:
    """The phases end with the first once more."""
    tree, phases = context.start, []
    for _ in range(period + 1):
        phases.append(Cells.of(tree.shift(-box.x, -box.y), context.budget))
        tree = context.advance(tree, 1)
    keys, boxes = (
        [ys.astype(np.int64) * ROW + xs.astype(np.int64) for xs, ys in phases],
        [cells.box() for cells in phases],
    )
    grid = context.rule.grid
    is_cut = grid and min(grid.clearance(each.shift(box.x, box.y)) for each in boxes) < 1  # Perhaps by a join.
    changes = [np.setxor1d(keys[phase], keys[phase + 1], assume_unique=True) for phase in range(period)]
    found = replace(
        found,
        mod=None if is_cut else _mod(phases, context),
        heat=sum(map(len, changes)) / period,
        min_population=min(map(len, keys)),
        max_population=max(map(len, keys)),
    )
    if not grid and len(context.rule.symmetries) == len(SQUARE_SYMMETRIES):
        least, greatest = _rule_range(keys[:-1], context.rule.life_like.table)
        found = replace(found, rule_min=notation.spell(least), rule_max=notation.spell(greatest))
    if any(found.displacement or ()):
        size = max(each.width for each in boxes), max(each.height for each in boxes)
        return replace(found, bounds=None if is_cut else Box(box.x, box.y, *size))
    ever, rotor = np.unique(np.concatenate(keys)), np.unique(np.concatenate(changes))
    strict = rotor
    for prime in prime_factors(period):  # A cell of a lesser period never differs after one of these parts of it.
        pairs = ((keys[phase], keys[(phase + period // prime) % period]) for phase in range(period))
        strict = np.intersect1d(strict, np.concatenate([np.setxor1d(*pair, assume_unique=True) for pair in pairs]))
    return replace(
        found,
        volatility=len(rotor) / len(ever),
        strict_volatility=len(strict) / len(ever),
        rotor=len(rotor),
        stator=len(ever) - len(rotor),
        bounds=Box.union(*boxes).shift(box.x, box.y),
    )


def _mod(phases: list[Cells], context: Context) -> int:
    """When it first comes back in any orientation and place."""
    images = [image.sorted().from_first() for image in naming.images(phases[0], context.rule)]
    period = len(phases) - 1
    divisors = (time for time in range(1, period) if period % time == 0)
    return next((time for time in divisors if any(map(phases[time].from_first().same_as, images))), period)


def _rule_range(phases: list[Keys], table: int) -> tuple[int, int]:
    """The least and greatest isotropic tables that agree with this one on every neighbourhood that occurs."""
    seen, offsets = {0}, np.array([dy * ROW + dx for dx, dy in OFFSETS])
    for keys in phases:
        _, centres = np.unique(np.subtract.outer(keys, offsets).reshape(-1), return_inverse=True)
        seen.update(np.unique(np.bincount(centres, np.tile(256 >> np.arange(9), len(keys)))).astype(int).tolist())
    fixed = 0
    for a, b, c, d in SQUARE_SYMMETRIES:
        moved = [256 >> OFFSETS.index((a * x + b * y, c * x + d * y)) for x, y in OFFSETS]
        for cells in seen:
            fixed |= 1 << sum(bit for place, bit in enumerate(moved) if cells & (256 >> place))
    return table & fixed, table | (((1 << 512) - 1) & ~fixed)
