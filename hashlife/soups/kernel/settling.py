"""Run soups on the field until each is proved to be periodic ash, and ships that meet nothing.

Every few steps there is a check: it finds the pattern's box, removes ships that have been pushing a side of it
outwards, and restores those that light could reach before the next check. Once the field sleeps or seems to repeat,
one period is stepped in full. That is the proof, and it also shows every cell that the ash ever uses.
"""

import numpy as np

from hashlife.jit import helper, kernel, subroutine
from hashlife.jit.intrinsics import Array, Struct, address_of, slots_at
from hashlife.soups.kernel.field import (
    HEIGHT,
    RIM,
    STRIP_ROWS,
    WIDTH,
    Corners,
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
from hashlife.soups.kernel.islands import MOST_CELLS, list_islands
from hashlife.soups.kernel.ships import FOR_EVER, SMALL_FIELD_BYTES, first_within_reach, remove, restore

GAVE_UP = -1
_CHECK = 32
"""Generations."""
_LEAST_STREAK = 4
_SIGNATURES = 64
LONGEST_PERIOD = _CHECK * _SIGNATURES
_MOST_GENERATIONS = 1 << 18
_MOST_WORK = 1 << 23
_WORK_PER_SLICE = 1 << 22
_ALLOWED = (3 * _CHECK, 3 * _CHECK, WIDTH - 3 * _CHECK, HEIGHT - 3 * _CHECK)
"""Nothing that starts in here comes near the field's rim before the next check."""
_LEFT, _TOP = WIDTH // 2 - 8, HEIGHT // 2 + RIM

HISTORY = np.dtype([("streaks", "i8", (4,)), ("signatures", "i8", (_SIGNATURES,))])


@kernel
def settle(field: Struct, ships: Struct, history: Struct, ash: Struct, soups: Array, ages: Array, start: int) -> int:
    """Go through some soups from `start` on, and return where to go on. A soup is 32 words, one for each column.

    Its age is a generation by which it has settled. After GAVE_UP, the field is left as it is and must be cleared.
    """
    work = 0
    for number in range(start, len(soups)):
        field.work = ships.count = 0
        toggle(field, address_of(soups) + number * SMALL_FIELD_BYTES, _LEFT, _TOP)
        ash.soup = number
        ages[number] = _run(field, ships, history, ash)
        work += field.work
        if ages[number] == GAVE_UP or work > _WORK_PER_SLICE or ash.cell_count > MOST_CELLS:
            return number + 1
    return len(soups)


@helper
def _run(field: Struct, ships: Struct, history: Struct, ash: Struct) -> int:
    box, now = (_LEFT, _TOP, _LEFT + 31, _TOP + 31), 0
    stepped_box(field)
    for side in range(4):
        history.streaks[side] = 0
    for check in range(_MOST_GENERATIONS // _CHECK):
        for _ in range(_CHECK // RIM):
            step(field, field.sweep)
            now += RIM
            if is_asleep(field):
                break
        box = _check(field, ships, history, box, now)
        if not is_within(box, _ALLOWED) or field.work > _MOST_WORK:
            break
        if is_asleep(field) and first_within_reach(ships, grown(box, RIM), 0, now, FOR_EVER) < 0:
            return now - RIM if _finish(field, ships, ash, grown(box, RIM), now, RIM) else GAVE_UP
        period = _likely_period(field, history, check)
        if period:
            return now if _finish(field, ships, ash, grown(box, _CHECK), now, period) else GAVE_UP
    return GAVE_UP


@helper
def _check(field: Struct, ships: Struct, history: Struct, before: Corners, now: int) -> Corners:
    box = bounds(field.cells, hull(before, stepped_box(field)))
    for side in range(4):
        has_advanced = box[side] > before[side] if side >= 2 else box[side] < before[side]
        history.streaks[side] = history.streaks[side] + 1 if has_advanced else 0
    for side in range(4):
        streak = history.streaks[side]
        while (
            streak >= _LEAST_STREAK and not is_empty(box) and remove(field, ships, box, side, now, 1 << min(streak, 8))
        ):
            box = bounds(field.cells, box)
    while True:
        number = first_within_reach(ships, box, 1, now, now + _CHECK)
        if number < 0:
            return box
        box = hull(box, restore(field, ships, number, now, _ALLOWED))


@helper
def _likely_period(field: Struct, history: Struct, check: int) -> int:
    """The generations since the part that is awake last looked the same, or 0."""
    mark, found = signature(field), 0
    for earlier in range(min(check, _SIGNATURES)):
        found = max(found, (history.signatures[earlier] == mark) * (earlier + 1))
    history.signatures[check % _SIGNATURES] = mark
    return ((check - found) % _SIGNATURES + 1) * _CHECK if found and mark else 0


@subroutine
def _finish(field: Struct, ships: Struct, ash: Struct, region: Corners, now: int, longest_period: int) -> bool:
    """Prove that the region repeats, well inside its edges and clear of the ships. Then list and clear it."""
    left, top, right, bottom = region
    rows = range(top // STRIP_ROWS * WIDTH, (bottom // STRIP_ROWS + 1) * WIDTH, WIDTH)
    cells, first, ever = slots_at(field.cells), slots_at(ash.first), slots_at(ash.ever)
    for row in rows:
        for word in range(row + left, row + right + 1):
            first[word] = ever[word] = cells[word]
    differing = np.int32(0)
    for _ in range(longest_period):
        put_to_sleep(field)
        wake(field, region)
        step(field, field.sweep_once)
        differing = np.int32(0)
        for row in rows:
            for word in range(row + left, row + right + 1):
                ever[word] |= cells[word]
                differing = np.int32(differing | cells[word] ^ first[word])
        if not differing:
            break
    used = bounds(ash.ever, region)
    if differing or not is_within(used, grown(region, -1)) or first_within_reach(ships, used, 0, now, FOR_EVER) >= 0:
        return False
    put_to_sleep(field)
    for row in rows:
        for word in range(row + left, row + right + 1):
            cells[word] = 0
    return list_islands(ash, ships, used)
