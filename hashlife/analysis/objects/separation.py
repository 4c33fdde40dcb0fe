"""Separate a shape into the objects that a census counts, by the convention of apgsearch.

Cells that ever touch form an *island*, which is never cut. A *contact* is a dead cell that lies beside two or more of
them in some phase, and a `table` is the rule, with one bit for each 3x3 window.

Islands can affect each other in one way only: together they may crowd a dead cell at which some
of them alone would give birth. So a shape is cut wherever its islands can be shared out such that no share gives birth
at any contact. Each share then repeats by itself, and is separated in its turn.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from hashlife.analysis.objects.cells import MOST_LISTED_CELLS, Cells
from hashlife.analysis.objects.grouping import GroupedCells, Groups, members, unpacked_keys
from hashlife.analysis.objects.islands import NEIGHBOUR_BITS, NOBODY, Islands, islands_of
from hashlife.analysis.objects.recogniser import Recogniser
from hashlife.analysis.objects.shapes import Placing, Shape
from hashlife.errors import HashlifeError
from hashlife_rle.digits import Places

_MOST_SHARES = 4
"""This is the convention of apgsearch. Some still lifes split into no fewer than four shares."""
_MOST_TRIALS = 200_000
"""The search for a sharing is given up after so many trials, which take about a second."""
_LARGEST_VOLUME = 300_000_000
"""Following so many cells, in all phases together, takes about half a minute."""
_BYTES_PER_CELL = 200
"""This covers a cell's key and number in a few generations, and its part of the result."""

Contacts = NDArray[np.int32]
"""This has a row for each contact, with the label of each of its eight neighbours."""
Layout = tuple[int, ...]
"""For each label round a contact, this has the bits of the 3x3 window that the label fills."""


class NoCensusError(HashlifeError):
    """The objects cannot be told apart, whatever the memory cap. The message says why."""


def separate(recogniser: Recogniser, shape: Shape) -> list[Placing]:
    """Return each of a shape's objects, with its place in the shape."""
    context = recogniser.context
    if shape.population > MOST_LISTED_CELLS or shape.population * shape.period > _LARGEST_VOLUME:
        raise NoCensusError("a part of it is too large to be separated into objects")
    context.reserve(_BYTES_PER_CELL * shape.population, "separating its objects")
    cells = shape.cells_at(0)
    keys = cells.keys()
    if keys is None:
        raise NoCensusError("a part of it is too wide to be separated into objects")
    islands = islands_of(context, keys, shape.period)
    shares = _shares(islands, context.rule.life_like.table)[islands.labels]
    if not shares.any():
        return [(shape, 0, 0)]

    grouped = GroupedCells(cells, shares)
    separated: dict[bytes, list[Placing]] = {}
    found: list[Placing] = []
    for packed, x, y in zip(
        grouped.packed_keys(), grouped.anchors.xs.tolist(), grouped.anchors.ys.tolist(), strict=True
    ):
        if packed not in separated:
            context.report()
            part = recogniser.with_period(Cells.of_keys(unpacked_keys(packed)), shape.period)
            separated[packed] = separate(recogniser, part)
        found += [(smallest, x + dx, y + dy) for smallest, dx, dy in separated[packed]]
    return found


def _shares(islands: Islands, table: int) -> Places:
    """Return a share for each island, numbered from 0. There is more than one share if that can be done."""
    labels = _join_inseparable(islands, table)
    contacts = _relabelled(islands.contacts, labels)
    has_birth = np.zeros(len(contacts), bool)
    for layout, _, rows in _by_layout(contacts):
        has_birth[rows] = _gives_birth(layout, table)
    if not has_birth.any():
        return labels

    # Labels that are not linked by contacts are independent. Each such group is searched by itself, so that the result
    # does not depend on what else happens to be in the shape.
    count = int(labels.max()) + 1
    linked = Groups(count)
    rows, columns = np.nonzero(contacts != NOBODY)
    linked.join(contacts.max(axis=1)[rows].astype(np.intp), contacts[rows, columns].astype(np.intp))
    if linked.labels().any():
        return linked.labels()[labels]
    return np.array(_search(count, contacts, table))[labels]


def _join_inseparable(islands: Islands, table: int) -> Places:
    """Label the islands so that two agree if some contact lets them be in one share only."""
    groups = Groups(islands.count)
    while True:
        labels = groups.labels()
        is_final = True
        for layout, columns, rows in _by_layout(_relabelled(islands.contacts, labels)):
            for first, second in _inseparable_pairs(layout, table):
                groups.join(islands.contacts[rows, columns[first]], islands.contacts[rows, columns[second]])
                is_final = False
        if is_final:
            return labels


def _relabelled(contacts: Contacts, labels: Places) -> Contacts:
    return np.where(contacts == NOBODY, NOBODY, labels.astype(np.int32)[contacts])


def _by_layout(contacts: Contacts) -> Iterator[tuple[Layout, list[int], Places]]:
    """Yield each layout that occurs, the first column of each of its labels, and the rows of the contacts that have it.

    There are few layouts however many contacts there are, and a rule does the same at all contacts of one layout.
    """
    if not len(contacts):
        return
    first_alike = (contacts[:, :, None] == contacts[:, None, :]).argmax(axis=2).astype(np.int8)
    first_alike[contacts == NOBODY] = NOBODY
    _, kinds = np.unique(first_alike.view(np.int64), return_inverse=True)  # Eight bytes are one word.
    for rows in members(kinds.reshape(-1)):
        bits_by_column: Counter[int] = Counter()
        for column, bit in zip(first_alike[rows[0]].tolist(), NEIGHBOUR_BITS, strict=True):
            if column != NOBODY:
                bits_by_column[column] += bit
        yield tuple(bits_by_column.values()), list(bits_by_column), rows


def _gives_birth(layout: Layout, table: int) -> bool:
    """Tell whether any of the labels, left alone, would give birth at the contact."""
    return any((table >> window) & 1 for window in layout)


def _shared_out(layout: Layout, shares: tuple[int, ...]) -> Layout:
    """Return the layout in which the labels of each share have become one."""
    windows: Counter[int] = Counter()
    for window, share in zip(layout, shares, strict=True):
        windows[share] += window
    return tuple(windows.values())


@cache
def _inseparable_pairs(layout: Layout, table: int) -> list[tuple[int, int]]:
    """Return the pairs of a layout's labels that are together in every sharing without a birth."""
    # The first label needs only share 0, the second only 0 or 1, and so on, since the shares' numbers mean nothing.
    sharings = product(*(range(label + 1) for label in range(len(layout))))
    safe = [shares for shares in sharings if not _gives_birth(_shared_out(layout, shares), table)]
    pairs = combinations(range(len(layout)), 2)
    return [(first, second) for first, second in pairs if all(shares[first] == shares[second] for shares in safe)]


def _search(count: int, contacts: Contacts, table: int) -> list[int]:
    """Backtrack to a sharing of the labels with two or more shares and no birth. If there is none, all get share 0.

    If that cannot be decided in `_MOST_TRIALS` steps, raise `NoCensusError`.
    """
    # A contact can be judged as soon as its greatest label has a share. It is kept as its layout and its labels.
    judged_with: list[set[tuple[Layout, tuple[int, ...]]]] = [set() for _ in range(count)]
    for layout, columns, rows in _by_layout(contacts):
        for labels in contacts[rows][:, columns].tolist():
            judged_with[max(labels)].add((layout, tuple(labels)))

    shares = [-1]  # These are the shares so far. The last is the one that was last tried for its label.
    in_use = [0]  # Before each label, so many shares are in use. A label takes one of those, or the next new one.
    for _ in range(_MOST_TRIALS):
        shares[-1] += 1
        if shares[-1] > min(in_use[-1], _MOST_SHARES - 1):
            shares.pop()
            in_use.pop()
            if not shares:
                return [0] * count
            continue
        layouts = (
            _shared_out(layout, tuple(shares[label] for label in labels))
            for layout, labels in judged_with[len(shares) - 1]
        )
        if any(_gives_birth(layout, table) for layout in layouts):
            continue
        if len(shares) < count:
            in_use.append(max(in_use[-1], shares[-1] + 1))
            shares.append(-1)
        elif any(shares):  # One share for all is no separation, so then the search goes on.
            return shares
    raise NoCensusError("a part of it has too many islands to try every way of separating them")
