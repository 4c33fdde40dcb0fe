"""Make two irregular streams of gliders that pass each other, which is Hashlife's worst case.

Lanes are counted in half diagonals. At a distance of 7 the streams just miss, and at 6 they collide. A stream ends in
an eater, or in a reflector that sends it off to the side. In a loop, two reflectors lead it into the other stream.
"""

import argparse
import random
from itertools import accumulate

import hashlife as hl

Coordinates = list[tuple[int, int]]

GLIDER = hl.load("bo$2bo$3o!")
"""It flies south-east."""
EATER = hl.load("2o$obo$2bo$2b2o!")
SNARK = hl.load(
    "15bo$13b3o$12bo$12b2o7$2b2o$bobo5b2o$bo7b2o$2o2$14bo$4b2o4b2obobo$3bo2bo2bobobobo$4b2o3bobobob2o$6b4ob2o2bo$"
    "6bo3bo4bo$7bo2bob3o$8bobobo$9bo!"
).at(-13, -10)
"""This is Mike Playle's reflector. Like the eater, it is on the glider's lane, which it turns north-east at (0, 0)."""
ENDS = ("eaters", "reflectors", "loop")
LEAST_GAP = 43
"""A Snark needs this many generations between gliders."""
LEAST_LOOP_DISTANCE = 41
"""With lanes that are any nearer, the two Snarks at one end of a loop would touch."""
_CLEARANCE = 60
"""An end lies this many cells beyond its stream, so that no glider begins within it."""


def stream(times: list[int], ship: hl.Pattern = GLIDER) -> Coordinates:
    """Return the cells of a copy of the ship at each of those generations. The ship's period must divide 4."""
    phases = [list(ship.advance(phase).cells()) for phase in range(4)]
    first_x, first_y = min(phases[0])
    later_x, later_y = min(ship.advance(4).cells())
    dx, dy = later_x - first_x, later_y - first_y
    cells = []
    for time in times:
        laps, phase = divmod(time, 4)
        cells += [(x + laps * dx, y + laps * dy) for x, y in phases[phase]]
    return cells


def irregular_times(generations: int, gap: int, chance: random.Random, least_gap: int = LEAST_GAP) -> list[int]:
    """Return random times from 0 up to that generation, which are `gap` apart on average."""
    gaps = [chance.randint(least_gap, 2 * gap - least_gap) for _ in range(generations // least_gap)]
    return [time for time in accumulate(gaps, initial=0) if time <= generations]


def passing_streams(length: int, distance: int, ends: str = "eaters", gap: int = 120, seed: int = 0) -> hl.Pattern:
    """Return two streams in opposite directions, `distance` lanes apart, each `length` cells along the diagonal."""
    end = [(x + length + _CLEARANCE, y + length + _CLEARANCE) for x, y in _end(ends, distance)]
    chance = random.Random(seed)
    first = stream(irregular_times(4 * length, gap, chance)) + end
    second = stream(irregular_times(4 * length, gap, chance)) + end
    # The second is turned by a half turn, about a point that puts it beside the first.
    right = length + distance // 2
    bottom = right + 1 - distance
    return hl.Pattern.from_cells(first + [(right - x, bottom - y) for x, y in second])


def _end(kind: str, distance: int) -> Coordinates:
    """Return the cells of what a stream flies into at (0, 0), which is one of `ENDS`."""
    if kind == "eaters":
        return list(EATER.cells())
    reflector = list(SNARK.cells())
    if kind == "reflectors":
        return reflector
    if distance < LEAST_LOOP_DISTANCE or distance % 2 == 0:
        raise ValueError(f"a loop needs an odd distance of at least {LEAST_LOOP_DISTANCE}")
    second_reflector = [(y + distance // 2, -x - distance // 2) for x, y in reflector]
    return reflector + second_reflector


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", help="the file to write")
    parser.add_argument("--length", type=int, default=100_000, help="in cells along the diagonal")
    parser.add_argument("--distance", type=int, default=7, help="between the lanes")
    parser.add_argument("--ends", choices=ENDS, default=ENDS[0])
    parser.add_argument("--gap", type=int, default=120, help="the mean generations between gliders")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.gap < LEAST_GAP or options.length < 0:
        parser.error(f"the gap must be at least {LEAST_GAP}, and the length at least 0")
    try:
        passing_streams(options.length, options.distance, options.ends, options.gap, options.seed).save(options.output)
    except (ValueError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
