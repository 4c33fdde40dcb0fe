"""Turn a table's lines into a tree, so that a cell's next state takes one look-up for each neighbour.

A node stands for the set of lines that still match after the cells looked at so far. A set is a number with a bit for
each line, the first line lowest. Going down, one layer of nodes for each cell, finds the sets that occur. Going back up
then merges the nodes whose entries are equal.
"""

from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_MOST_STEPS = 1_500_000
"""So many steps take about a second. A table that needs more is matched line by line instead."""
_LINES_PER_STEP = 4000
_STATES_PER_STEP = 8
"""Narrowing a small set of lines is one step. So is each further so many lines in it, or so many entries of a node."""


class _TreeLayer(NamedTuple):
    """These are the nodes that look at one cell. States that the same lines allow there are one kind."""

    children: NDArray[np.intp]
    """For each node and each kind of state, this is the number of a node in the next layer."""
    kind_of_state: list[int]


def tree_from_matches(matches: NDArray[np.uint8], results: Sequence[int]) -> list[tuple[int, ...]] | None:
    """Return the tree for `Table.matches` and the lines' results, or None if making it would take too long."""
    allowing = [[int.from_bytes(bits.tobytes(), "little") for bits in of_cell] for of_cell in matches]
    layers = []
    sets = [(1 << len(results)) - 1]
    steps = 0
    for place, by_state in enumerate(allowing):
        kinds = {lines: kind for kind, lines in enumerate(dict.fromkeys(by_state))}
        steps_per_node = len(kinds) * (1 + len(results) // _LINES_PER_STEP) + len(by_state) // _STATES_PER_STEP
        steps += len(sets) * steps_per_node
        if steps > _MOST_STEPS:
            return None
        certain = reduce(and_, (lines for later_cell in allowing[place + 1 :] for lines in later_cell), -1)
        children, sets = _next_sets(sets, list(kinds), certain)
        layers.append(_TreeLayer(children, [kinds[lines] for lines in by_state]))
    # After the last cell every line is certain, so each set is down to its first line.
    return _merged(layers, [results[lines.bit_length() - 1] for lines in sets])


def _next_sets(sets: list[int], kinds: list[int], certain: int) -> tuple[NDArray[np.intp], list[int]]:
    """Narrow each set by each kind of state. Return the number of every outcome, and the distinct outcomes.

    A `certain` line matches whatever the later cells are. No line after it can win, so those are dropped, which makes
    many sets equal.
    """
    numbers: dict[int, int] = {}
    children = []
    for lines in sets:
        for allowing in kinds:
            left = lines & allowing
            left_and_certain = left & certain
            up_to_first_certain = left_and_certain ^ (left_and_certain - 1)  # All bits are set if there is none.
            children.append(numbers.setdefault(left & up_to_first_certain, len(numbers)))
    return np.array(children).reshape(len(sets), -1), list(numbers)


def _merged(layers: list[_TreeLayer], results: list[int]) -> list[tuple[int, ...]]:
    """List the distinct nodes, from the lowest layer up to the root."""
    places: dict[tuple[int, tuple[int, ...]], int] = {}
    below = results
    for level, layer in enumerate(reversed(layers)):
        nodes = np.array(below)[layer.children[:, layer.kind_of_state]].tolist()
        below = [places.setdefault((level, tuple(entries)), len(places)) for entries in nodes]
    return [entries for _, entries in places]
