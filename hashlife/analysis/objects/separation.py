"""Separate a shape into the objects that a census counts, by the convention of apgsearch.

Cells that touch, in one generation or from one to the next, form an island, which is never cut. Islands
can then affect each other in one way only: together they may crowd a dead cell where some of them alone
would give birth. A shape is cut wherever its islands can be shared out so that no share gives birth.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from hashlife.analysis.objects.cells import Cells
from hashlife.analysis.objects.grouping import Groups, members
from hashlife.analysis.objects.shapes import Placing, Recogniser, Shape, SmallShape
from hashlife.analysis.tracing import ROW, Keys, Trace
from hashlife.rules.symmetry import OFFSETS, symmetries
from hashlife_rle.digits import Places

_MOST_SHARES = 4
_MOST_TRIALS = 200_000

Contact = frozenset[tuple[int, int]]
"""Around one dead cell: each island, and the bits of the neighbourhood that it fills."""


def separate(recogniser: Recogniser, shape: Shape) -> list[Placing]:
    """Each part, and where its first cell lies."""
    if not isinstance(shape, SmallShape):
        keys = (
            shape.cells_at(0).keys() if shape.population * shape.period < recogniser.context.tracer.capacity else None
        )
        traced = None if keys is None else recogniser.small_shape(keys, shape.period)
        return separate(recogniser, traced) if isinstance(traced, SmallShape) else [(shape, 0, 0)]
    touching = symmetries(recogniser.context.rule.life_like.table)[0]
    bits = {dy * ROW + dx: 256 >> OFFSETS.index((dx, dy)) for dx, dy in touching}
    islands = _islands(shape.trace, list(bits))
    if islands.any():
        contacts = {
            contact for phase in range(shape.period) for contact in _contacts(shape.trace, islands, phase, bits)
        }
        islands = _shares(int(islands.max()) + 1, contacts, recogniser.context.rule.life_like.table)[islands]
    if not islands.any():
        return [(shape, 0, 0)]
    found: list[Placing] = []
    separated: dict[Shape, list[Placing]] = {}
    for places in members(islands[: shape.population], np.arange(islands.max() + 1)):
        keys = shape.trace.phase(0)[places]
        part = recogniser.small_shape(keys - keys[0], shape.period)
        assert part
        if part not in separated:
            separated[part] = separate(recogniser, part)
        xs, ys = Cells.of_keys(keys[:1])
        found += [(smallest, x + int(xs[0]), y + int(ys[0])) for smallest, x, y in separated[part]]
    return found


def _found(wanted: Keys, keys: Keys) -> tuple[Places, Places]:
    """Which of `wanted` are among the sorted `keys`, and where."""
    places = keys[:-1].searchsorted(wanted)
    hits = np.flatnonzero(keys[places] == wanted)
    return hits, places[hits]


def _islands(trace: Trace, offsets: list[int]) -> Places:
    groups = Groups(len(trace.keys))
    pairs = [(np.arange(trace.starts[1]), np.arange(trace.starts[-2], trace.starts[-1]))]
    for phase in range(trace.generations):
        around = np.add.outer(trace.phase(phase), offsets).reshape(-1)
        for other in (phase, phase + 1):
            hits, places = _found(around, trace.phase(other))
            pairs.append((hits // len(offsets) + trace.starts[phase], places + trace.starts[other]))
    groups.join(*map(np.concatenate, zip(*pairs, strict=True)))
    return groups.labels()


def _contacts(trace: Trace, islands: Places, phase: int, bit_at: dict[int, int]) -> Iterator[Contact]:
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


def _has_no_birth(contact: Contact, shares: dict[int, int], table: int) -> bool:
    bits: Counter[int] = Counter()
    for island, filled in contact:
        bits[shares[island]] += filled
    return not any((table >> filled) & 1 for filled in bits.values())


def _birthless_sharings(contact: Contact, labels: list[int], table: int) -> Iterator[dict[int, int]]:
    """Each way to share out the contact's islands without a birth. Islands with one label stay together."""
    distinct = sorted({labels[island] for island, _ in contact})
    for choice in product(*(range(k + 1) for k in range(len(distinct)))):
        shares = {island: choice[distinct.index(labels[island])] for island, _ in contact}
        if _has_no_birth(contact, shares, table):
            yield shares


def _shares(count: int, contacts: set[Contact], table: int) -> Places:
    """A share for each island: more than one share if that can be done."""
    groups, labels = Groups(count), list(range(count))
    while True:  # Join the islands that some contact never lets apart.
        bound = []
        for contact in contacts:
            sharings = list(_birthless_sharings(contact, labels, table))
            pairs = combinations(sharings[0], 2)
            bound += [(a, b) for a, b in pairs if labels[a] != labels[b] and all(s[a] == s[b] for s in sharings)]
        if not bound:
            break
        groups.join(*np.array(bound).T)
        labels = groups.labels().tolist()
    apart = dict(enumerate(labels))
    with_birth = [contact for contact in contacts if not _has_no_birth(contact, apart, table)]
    if not with_birth:
        return np.array(labels)
    merged = [frozenset(_relabelled(contact, labels).items()) for contact in contacts]
    return np.array(_search(max(labels) + 1, merged, table))[labels]


def _relabelled(contact: Contact, labels: list[int]) -> Counter[int]:
    bits: Counter[int] = Counter()
    for island, filled in contact:
        bits[labels[island]] += filled
    return bits


def _search(count: int, contacts: list[Contact], table: int) -> list[int]:
    """Backtrack to a birthless sharing with at least two shares. Failing that, all islands get share 0."""
    decided_by: list[list[Contact]] = [[] for _ in range(count)]
    for contact in contacts:
        decided_by[max(island for island, _ in contact)].append(contact)
    shares, island = dict.fromkeys(range(count), -1), 0
    for _ in range(_MOST_TRIALS):
        shares[island] += 1
        if shares[island] > min(max((shares[k] for k in range(island)), default=-1) + 1, _MOST_SHARES - 1):
            shares[island], island = -1, island - 1
            if island < 0:
                break
        elif all(_has_no_birth(contact, shares, table) for contact in decided_by[island]):
            if island < count - 1:
                island += 1
            elif any(shares.values()):
                return list(shares.values())
    return [0] * count
