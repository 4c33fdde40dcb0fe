"""Check a lifespan against its definition. Objects are found and moved by the naive stepper alone."""

from functools import cache

import oracle


def clusters(cells, reach):
    left = set(cells)
    steps = range(-reach, reach + 1)
    while left:
        cluster = [left.pop()]
        for x, y in cluster:
            near = left.intersection((x + dx, y + dy) for dx in steps for dy in steps)
            left -= near
            cluster += near
        yield set(cluster)


@cache
def cycle(cells, rule, longest):
    """The phases and the displacement, or None."""
    phases = [set(cells)]
    for _ in range(longest):
        later = oracle.step(phases[-1], *rule)
        if later and oracle.at_origin(later) == cells:
            return phases, oracle.box(later)[:2]
        phases.append(later)
    return None


def free_objects(cells, rule, longest):
    """Each object's phases, displacement and corner."""
    for reach in (2, 4, 8, 24):
        found = [(cycle(frozenset(oracle.at_origin(c)), rule, longest), oracle.box(c)) for c in clusters(cells, reach)]
        if all(repeats for repeats, _ in found):
            return [(*repeats, box[:2]) for repeats, box in found]
    raise AssertionError("the pattern has not settled")


def assert_is_lifespan(pattern, lifespan, rule=((3,), (2, 3)), longest=60):
    epoch = lifespan + 3000
    objects = free_objects(set(pattern.advance(epoch).cells()), rule, longest)

    def free(generation):
        cells = set()
        for phases, (dx, dy), (x, y) in objects:
            laps, phase = divmod(generation - epoch, len(phases))
            cells |= oracle.moved(phases[phase], x + laps * dx, y + laps * dy)
        return cells

    cells = set(pattern.advance(max(lifespan - 1, 0)).cells())
    if lifespan:
        assert cells != free(lifespan - 1)
        cells = oracle.step(cells, *rule)
    for generation in range(lifespan, lifespan + 40):
        assert cells == free(generation)
        cells = oracle.step(cells, *rule)
    for generation in (lifespan + 333, lifespan + 1001, epoch + 10**6 + 1, 10**30):
        assert set(pattern.advance(generation).cells()) == free(generation)
