"""Run soups on the arena until each is proved to be periodic ash, and ships that meet nothing.

Every few steps there is a look: it finds the pattern's box, lifts ships that have been pushing a side of it
outwards, and lands those that light could reach before the next look. Once the arena sleeps or seems to repeat,
one period is stepped in full. That is the proof, and it also shows every cell that the ash ever uses.
"""

import numpy as np

from hashlife.engine.primitives import Array, Record, address_of, slots_at
from hashlife.jit import helper, kernel, subroutine
from hashlife.soups.arena import (
    HEIGHT,
    RIM,
    STRIP_ROWS,
    WIDTH,
    Box,
    bounds,
    grown,
    hull,
    is_asleep,
    is_empty,
    is_within,
    put_to_sleep,
    signature,
    step,
    stepped_box,
    toggle,
    wake,
)
from hashlife.soups.islands import MOST_CELLS, list_islands
from hashlife.soups.ships import FOR_EVER, PEN_BYTES, first_within_reach, land, lift

GAVE_UP = -1
_LOOK = 32
"""Generations."""
_LEAST_STREAK = 4
_SIGNATURES = 64
LONGEST_PERIOD = _LOOK * _SIGNATURES
_MOST_GENERATIONS = 1 << 18
_MOST_WORK = 1 << 23
_WORK_PER_SLICE = 1 << 22
_ALLOWED = (3 * _LOOK, 3 * _LOOK, WIDTH - 3 * _LOOK, HEIGHT - 3 * _LOOK)
"""Nothing that starts in here comes near the arena's rim before the next look."""
_LEFT, _TOP = WIDTH // 2 - 8, HEIGHT // 2 + RIM

WATCH = np.dtype([("streaks", "i8", (4,)), ("signatures", "i8", (_SIGNATURES,))])


@kernel
def settle(arena: Record, fleet: Record, watch: Record, ash: Record, soups: Array, ages: Array, start: int) -> int:
    """Go through some soups from `start` on, and return where to go on. A soup is 32 words, one for each column.

    Its age is a generation by which it has settled. After GAVE_UP, the arena is left as it is and must be cleared.
    """
    work = 0
    for number in range(start, len(soups)):
        arena.work = fleet.count = 0
        toggle(arena, address_of(soups) + number * PEN_BYTES, _LEFT, _TOP)
        ash.soup = number
        ages[number] = _run(arena, fleet, watch, ash)
        work += arena.work
        if ages[number] == GAVE_UP or work > _WORK_PER_SLICE or ash.cell_count > MOST_CELLS:
            return number + 1
    return len(soups)


@helper
def _run(arena: Record, fleet: Record, watch: Record, ash: Record) -> int:
    box, now = (_LEFT, _TOP, _LEFT + 31, _TOP + 31), 0
    stepped_box(arena)
    for side in range(4):
        watch.streaks[side] = 0
    for look in range(_MOST_GENERATIONS // _LOOK):
        for _ in range(_LOOK // RIM):
            step(arena, RIM)
            now += RIM
            if is_asleep(arena):
                break
        box = _look(arena, fleet, watch, box, now)
        if not is_within(box, _ALLOWED) or arena.work > _MOST_WORK:
            break
        if is_asleep(arena) and first_within_reach(fleet, grown(box, RIM), 0, now, FOR_EVER) < 0:
            return now - RIM if _finish(arena, fleet, ash, grown(box, RIM), now, RIM) else GAVE_UP
        period = _likely_period(arena, watch, look)
        if period:
            return now if _finish(arena, fleet, ash, grown(box, _LOOK), now, period) else GAVE_UP
    return GAVE_UP


@helper
def _look(arena: Record, fleet: Record, watch: Record, before: Box, now: int) -> Box:
    box = bounds(arena.cells, hull(before, stepped_box(arena)))
    for side in range(4):
        has_advanced = box[side] > before[side] if side >= 2 else box[side] < before[side]
        watch.streaks[side] = watch.streaks[side] + 1 if has_advanced else 0
    for side in range(4):
        streak = watch.streaks[side]
        while streak >= _LEAST_STREAK and not is_empty(box) and lift(arena, fleet, box, side, now, 1 << min(streak, 8)):
            box = bounds(arena.cells, box)
    while True:
        number = first_within_reach(fleet, box, 1, now, now + _LOOK)
        if number < 0:
            return box
        box = hull(box, land(arena, fleet, number, now, _ALLOWED))


@helper
def _likely_period(arena: Record, watch: Record, look: int) -> int:
    """The generations since the part that is awake last looked the same, or 0."""
    mark, found = signature(arena), 0
    for earlier in range(min(look, _SIGNATURES)):
        found = max(found, (watch.signatures[earlier] == mark) * (earlier + 1))
    watch.signatures[look % _SIGNATURES] = mark
    return ((look - found) % _SIGNATURES + 1) * _LOOK if found and mark else 0


@subroutine
def _finish(arena: Record, fleet: Record, ash: Record, region: Box, now: int, longest_period: int) -> bool:
    """Prove that the region repeats, well inside its edges and clear of the ships. Then list and clear it."""
    left, top, right, bottom = region
    rows = range(top // STRIP_ROWS * WIDTH, (bottom // STRIP_ROWS + 1) * WIDTH, WIDTH)
    cells, first, ever = slots_at(arena.cells), slots_at(ash.first), slots_at(ash.ever)
    for row in rows:
        for word in range(row + left, row + right + 1):
            first[word] = ever[word] = cells[word]
    differing = np.int32(0)
    for _ in range(longest_period):
        put_to_sleep(arena)
        wake(arena, region)
        step(arena, 1)
        differing = np.int32(0)
        for row in rows:
            for word in range(row + left, row + right + 1):
                ever[word] |= cells[word]
                differing = np.int32(differing | cells[word] ^ first[word])
        if not differing:
            break
    used = bounds(ash.ever, region)
    if differing or not is_within(used, grown(region, -1)) or first_within_reach(fleet, used, 0, now, FOR_EVER) >= 0:
        return False
    put_to_sleep(arena)
    for row in rows:
        for word in range(row + left, row + right + 1):
            cells[word] = 0
    return list_islands(ash, fleet, used)
