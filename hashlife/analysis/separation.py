"""Separate a shape into the objects that a census counts, by the convention of apgsearch.

Cells that touch, in one generation or from one to the next, form an island, which is never cut. Islands
can then affect each other in one way only: together they may crowd a dead cell where some of them alone
would give birth. A shape is cut wherever its islands can be shared out so that no share gives birth.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from hashlife.analysis.cells import ROW, Keys
from hashlife.analysis.grouping import Groups, members
from hashlife.analysis.shapes import Recogniser, Shape, SmallShape
from hashlife.analysis.tracing import Trace
from hashlife.rule.symmetry import OFFSETS, symmetries
from hashlife_rle.digits import Places

_MOST_SHARES = 4
_MOST_TRIALS = 200_000

Crowd = frozenset[tuple[int, int]]
"""Around one dead cell: each island, and the bits of the neighbourhood that it fills."""


def separate(recogniser: Recogniser, shape: Shape) -> Counter[Shape]:
    if not isinstance(shape, SmallShape):
        keys = (
            shape.cells_at(0).keys() if shape.population * shape.period < recogniser.inquiry.tracer.capacity else None
        )
        traced = None if keys is None else recogniser.small_shape(keys, shape.period)
        return separate(recogniser, traced) if isinstance(traced, SmallShape) else Counter([shape])
    touching = symmetries(recogniser.inquiry.rule.table)[0]
    bits = {dy * ROW + dx: 256 >> OFFSETS.index((dx, dy)) for dx, dy in touching}
    islands = _islands(shape.trace, list(bits))
    if islands.any():
        crowds = {crowd for phase in range(shape.period) for crowd in _crowds(shape.trace, islands, phase, bits)}
        islands = _shares(int(islands.max()) + 1, crowds, recogniser.inquiry.rule.table)[islands]
    if not islands.any():
        return Counter([shape])
    parts: Counter[Shape] = Counter()
    for places in members(islands[: shape.population], np.arange(islands.max() + 1)):
        keys = shape.trace.phase(0)[places]
        part = recogniser.small_shape(keys - keys[0], shape.period)
        assert part
        parts[part] += 1
    total: Counter[Shape] = Counter()
    for part, count in parts.items():
        total.update({smallest: count * times for smallest, times in separate(recogniser, part).items()})
    return total


def _found(wanted: Keys, keys: Keys) -> tuple[Places, Places]:
    """Which of `wanted` are among the sorted `keys`, and where."""
    places = keys.searchsorted(wanted).clip(0, len(keys) - 1)
    hits = np.flatnonzero(keys[places] == wanted)
    return hits, places[hits]


def _islands(trace: Trace, offsets: list[int]) -> Places:
    groups = Groups(len(trace.keys))
    groups.join(np.arange(trace.starts[1]), np.arange(trace.starts[-2], trace.starts[-1]))
    for phase in range(trace.generations):
        around = np.add.outer(trace.phase(phase), offsets).reshape(-1)
        for other in (phase, phase + 1):
            hits, places = _found(around, trace.phase(other))
            groups.join(hits // len(offsets) + trace.starts[phase], places + trace.starts[other])
    return groups.labels()


def _crowds(trace: Trace, islands: Places, phase: int, bit_at: dict[int, int]) -> Iterator[Crowd]:
    """Those with more than one island. Such a cell is dead now and next, or it would join them."""
    around = np.subtract.outer(trace.phase(phase), list(bit_at)).reshape(-1)
    weights = list(bit_at.values())
    owners = np.repeat(islands[trace.starts[phase] : trace.starts[phase + 1]], len(weights))
    _, firsts, centres = np.unique(around, return_index=True, return_inverse=True)
    for places in members(centres, np.unique(centres[owners != owners[firsts][centres]])):
        bits: Counter[int] = Counter()
        for place, owner in zip(places.tolist(), owners[places].tolist(), strict=True):
            bits[owner] += weights[place % len(weights)]
        yield frozenset(bits.items())


def _is_calm(crowd: Crowd, shares: dict[int, int], table: int) -> bool:
    bits: Counter[int] = Counter()
    for island, filled in crowd:
        bits[shares[island]] += filled
    return not any(table >> filled & 1 for filled in bits.values())


def _calm_sharings(crowd: Crowd, labels: list[int], table: int) -> Iterator[dict[int, int]]:
    """Each way to share out the crowd's islands without a birth. Islands with one label stay together."""
    distinct = sorted({labels[island] for island, _ in crowd})
    for choice in product(*(range(k + 1) for k in range(len(distinct)))):
        shares = {island: choice[distinct.index(labels[island])] for island, _ in crowd}
        if _is_calm(crowd, shares, table):
            yield shares


def _shares(count: int, crowds: set[Crowd], table: int) -> Places:
    """A share for each island: more than one share if that can be done."""
    groups, labels = Groups(count), list(range(count))
    while True:  # Join the islands that some crowd never lets apart.
        bound = []
        for crowd in crowds:
            sharings = list(_calm_sharings(crowd, labels, table))
            pairs = combinations(sharings[0], 2)
            bound += [(a, b) for a, b in pairs if labels[a] != labels[b] and all(s[a] == s[b] for s in sharings)]
        if not bound:
            break
        groups.join(*np.array(bound).T)
        labels = groups.labels().tolist()
    apart = dict(enumerate(labels))
    tense = [crowd for crowd in crowds if not _is_calm(crowd, apart, table)]
    if not tense:
        return np.array(labels)
    merged = [frozenset(_relabelled(crowd, labels).items()) for crowd in crowds]
    return np.array(_search(max(labels) + 1, merged, table))[labels]


def _relabelled(crowd: Crowd, labels: list[int]) -> Counter[int]:
    bits: Counter[int] = Counter()
    for island, filled in crowd:
        bits[labels[island]] += filled
    return bits


def _search(count: int, crowds: list[Crowd], table: int) -> list[int]:
    """Backtrack to a calm sharing with at least two shares. Failing that, all islands get share 0."""
    decided_by: list[list[Crowd]] = [[] for _ in range(count)]
    for crowd in crowds:
        decided_by[max(island for island, _ in crowd)].append(crowd)
    shares, island = dict.fromkeys(range(count), -1), 0
    for _ in range(_MOST_TRIALS):
        shares[island] += 1
        if shares[island] > min(max((shares[k] for k in range(island)), default=-1) + 1, _MOST_SHARES - 1):
            shares[island], island = -1, island - 1
            if island < 0:
                break
        elif all(_is_calm(crowd, shares, table) for crowd in decided_by[island]):
            if island < count - 1:
                island += 1
            elif any(shares.values()):
                return list(shares.values())
    return [0] * count
