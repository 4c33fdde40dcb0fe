"""A naive stepper on sets of cells. It shares nothing with the engine."""

from collections import Counter

import numpy as np

from hashlife.pattern import full_bounds_of

AROUND = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]


def step(cells, birth=(3,), survival=(2, 3), around=AROUND):
    counts = Counter((x + dx, y + dy) for x, y in cells for dx, dy in around)
    born = {cell for cell, count in counts.items() if count in birth and cell not in cells}
    return born | {cell for cell in cells if counts[cell] in survival}


def run(cells, generations, birth=(3,), survival=(2, 3), around=AROUND):
    cells = set(cells)
    for _ in range(generations):
        cells = step(cells, birth, survival, around)
    return cells


def run_array(cells, generations, birth=(3,), survival=(2, 3)):
    """The same on a dense array, for patterns too large for sets."""
    xs, ys = np.array(sorted(cells)).T
    left, top = int(xs.min()), int(ys.min())
    grid = np.zeros((ys.max() - top + 1, xs.max() - left + 1), np.uint8)
    grid[ys - top, xs - left] = 1
    fates = np.array([n in birth for n in range(9)] + [n in survival for n in range(9)], np.uint8)
    for _ in range(generations):
        if grid[[0, -1]].any() or grid[:, [0, -1]].any():
            grid, left, top = np.pad(grid, 8), left - 8, top - 8
        counts = sum(np.roll(grid, shift, (0, 1)) for shift in AROUND)
        grid = fates[9 * grid + counts]
    return {(left + x, top + y) for y, x in np.argwhere(grid).tolist()}


def moved(cells, dx, dy):
    return {(x + dx, y + dy) for x, y in cells}


def box(cells):
    if not cells:
        return None
    xs, ys = zip(*cells, strict=True)
    return min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1


def at_origin(cells):
    x, y, _, _ = box(cells) or (0, 0, 0, 0)
    return moved(cells, -x, -y)


def run_states(cells, generations, next_state, around=AROUND, grid=None):
    """Cells map to states. `next_state` gets a state and those `around`. A grid is its box and whether it wraps."""
    (left, top, width, height), wraps = grid or ((0, 0, 0, 0), False)

    def neighbours(x, y):
        if wraps:
            return [((x + dx - left) % width + left, (y + dy - top) % height + top) for dx, dy in around]
        return [(x + dx, y + dy) for dx, dy in around]

    for _ in range(generations):
        near = {(x - dx, y - dy) for x, y in cells for dx, dy in [*around, (0, 0)]}
        places = [(left + x, top + y) for x in range(width) for y in range(height)] if grid else near
        later = {
            place: next_state(cells.get(place, 0), [cells.get(other, 0) for other in neighbours(*place)])
            for place in places
        }
        cells = {place: state for place, state in later.items() if state}
    return cells


def states_of(pattern):
    x, y, _, _ = full_bounds_of(pattern) or (0, 0, 0, 0)
    array = pattern.to_array(states=True)
    return {(x + dx, y + dy): int(array[dy, dx]) for dy, dx in np.argwhere(array).tolist()}
