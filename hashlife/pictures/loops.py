"""Where a GIF can loop: through a period of the whole pattern, or of a gun, puffer or rake and what lies near it."""

from typing import NamedTuple

from hashlife.analysis.context import Context
from hashlife.analysis.cycle import short_cycle
from hashlife.analysis.findings import Findings
from hashlife.analysis.proofs.growth import Growth
from hashlife.geometry.compare import CycleFinder
from hashlife.pattern import Pattern, tree_of
from hashlife.runtime.limits import memory_cap
from hashlife_rle.tree.box import ONE_CELL, Box

_LONGEST_ON_A_GRID = 1000
_WORK = 2_000_000
_LEAST_SURROUNDINGS = 12


class Loop(NamedTuple):
    first: Pattern
    period: int
    displacement: tuple[int, int]
    box: Box | None = None
    """What repeats, if that is not all."""


def find_loop(start: Pattern, box: Box | None, whole_only: bool) -> Loop | None:
    """If it shows in a moment. In a given box, nothing that moves is followed."""
    found = _of_whole(start) or (None if whole_only else _of_source(start, box))
    return None if found and box and any(found.displacement) else found


def _of_whole(start: Pattern) -> Loop | None:
    if not start.rule.grid and start.rule.plain == start.rule:
        cycle = short_cycle(tree_of(start), start.rule.at(start.generation))
        return Loop(start, *cycle) if cycle else None
    state, cycles = start, CycleFinder(tree_of(start), start.rule.grid, memory_cap(), from_start=True)
    for time in range(1, min(_LONGEST_ON_A_GRID, (64 << 20) // tree_of(start).nbytes) + 1):
        state = state.advance(1)
        if not state or state.population > 3 * start.population + 1000:
            break
        if (cycle := cycles.see(tree_of(state), time)) and start.rule.at(time) == start.rule:
            return Loop(start, *cycle)
    return None


def _of_source(start: Pattern, box: Box | None) -> Loop | None:
    """By the time that its growth is proved, its streams have long left the picture."""
    if start.rule.grid or start.rule.plain != start.rule:
        return None
    findings = Findings(Context(tree_of(start), start.rule.at(start.generation), None, work=_WORK))
    if not isinstance(findings.fate, Growth) or len(findings.sources) != 1 or not findings.sources[0].emits:
        return None
    period, (dx, dy) = findings.sources[0].site
    laps, own = findings.fate.figure.time // period, start.bounds or ONE_CELL
    first = start.advance(laps * period).shift(-laps * dx, -laps * dy)
    box = box or own.pad(max(own.longer_side // 4, _LEAST_SURROUNDINGS))
    is_seamless = first.crop(box) and first.crop(box) == first.advance(period).shift(-dx, -dy).crop(box)
    return Loop(first, period, (dx, dy), box) if is_seamless else None
