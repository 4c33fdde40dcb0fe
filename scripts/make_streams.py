"""Make two irregular streams of gliders that pass each other, which is Hashlife's worst case.

Lanes are counted in half diagonals. At a distance of 7 the streams just miss, and at 6 they collide. A stream ends in
an eater, or in a reflector that sends it off to the side. In a loop, two reflectors lead it into the other stream.
"""

import argparse
import random
from itertools import accumulate

import hashlife as hl

Cells = list[tuple[int, int]]

GLIDER = hl.load("bo$2bo$3o!")
"""It flies south-east."""
EATER = hl.load("2o$obo$2bo$2b2o!")
SNARK = hl.load(
    "15bo$13b3o$12bo$12b2o7$2b2o$bobo5b2o$bo7b2o$2o2$14bo$4b2o4b2obobo$3bo2bo2bobobobo$4b2o3bobobob2o$6b4ob2o2bo$"
    "6bo3bo4bo$7bo2bob3o$8bobobo$9bo!"
).at(-13, -10)
"""Mike Playle's reflector. Both it and the eater lie on the glider's lane, which it turns north-east at the origin."""
ENDS = ("eaters", "reflectors", "loop")
LEAST_GAP, LEAST_LOOP_DISTANCE = 43, 41
"""The generations that a Snark needs between gliders, and the distance that two Snarks need."""
_CLEARANCE = 60


def stream(times: list[int], ship: hl.Pattern = GLIDER) -> Cells:
    """A copy of the ship, whose period must divide 4, at each of those generations."""
    phases = [list(ship.advance(phase).cells()) for phase in range(4)]
    dx, dy = (later - now for later, now in zip(min(ship.advance(4).cells()), min(phases[0]), strict=True))
    return [(x + time // 4 * dx, y + time // 4 * dy) for time in times for x, y in phases[time % 4]]


def irregular_times(generations: int, gap: int, chance: random.Random, least_gap: int = LEAST_GAP) -> list[int]:
    """Up to that generation, with that mean gap."""
    gaps = (chance.randint(least_gap, 2 * gap - least_gap) for _ in range(generations // least_gap))
    return [time for time in accumulate(gaps, initial=0) if time <= generations]


def passing_streams(length: int, distance: int, ends: str = "eaters", gap: int = 120, seed: int = 0) -> hl.Pattern:
    """A glider takes `4 * length` generations to fly the length."""
    end = list((EATER if ends == "eaters" else SNARK).cells())
    if ends == "loop":
        if distance < LEAST_LOOP_DISTANCE or distance % 2 == 0:
            raise ValueError(f"a loop needs an odd distance of at least {LEAST_LOOP_DISTANCE}")
        end += [(y + distance // 2, -x - distance // 2) for x, y in end]
    end = [(x + length + _CLEARANCE, y + length + _CLEARANCE) for x, y in end]
    chance = random.Random(seed)
    first, second = (stream(irregular_times(4 * length, gap, chance)) + end for _ in range(2))
    right = length + distance // 2
    return hl.Pattern.from_cells(first + [(right - x, right + 1 - distance - y) for x, y in second])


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
