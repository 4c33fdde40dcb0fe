"""Rules of up to 256 states that are given case by case: as lines of which the first match wins, or as a tree."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import and_

import numpy as np
from numpy.typing import NDArray

from hashlife.rules.transitions import Colour, Transitions
from hashlife.runtime.lazy import lazy

Line = tuple[tuple[int, ...], int]
"""For each cell of the neighbourhood, a bit for each state that it may have; and the result."""
Tree = list[tuple[int, ...]]
"""A node has, for each state of its cell, the node for the next cell or at last the result. The root is last."""

Cells = tuple[tuple[int, int], ...]
"""The x and y of a neighbourhood's cells, in the order of lines or of a tree."""

MOORE = ((0, 0), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))
VON_NEUMANN = (MOORE[0], *MOORE[1::2])
"""For lines: the centre, which keeps their tree small, and then clockwise from the north."""

_MOST_STEPS = 1_500_000
"""In turning lines into a tree: about a second."""


@dataclass(frozen=True)
class Cases:
    cells: Cells
    lines: Sequence[Line] = ()
    """A cell that matches none keeps its state."""
    tree: Tree | None = None


@dataclass(frozen=True)
class Table(Transitions):
    name: str = ""
    states: int = 2
    definition: str = field(default="", repr=False)
    """Its table or tree without comments, which decides equality. Empty for a built-in rule."""
    cases: Callable[[], Cases] = field(default=lambda: Cases(MOORE), compare=False, repr=False)
    colours: Mapping[int, Colour] = field(default_factory=dict, compare=False, repr=False)
    source: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The lines of its rule file."""
    is_installed: bool = field(default=False, compare=False)
    """Whether it comes with Golly, so that a saved pattern need not carry it."""
    names: Mapping[int, str] = field(default_factory=dict, compare=False, repr=False)
    """The names of those states that have one."""

    def __str__(self) -> str:
        return self.name

    @property
    def state_names(self) -> tuple[str, ...]:
        return tuple(self.names.get(state, "") for state in range(self.states))

    @lazy
    def _cases(self) -> Cases:
        return self.cases()

    @property
    def cells(self) -> Cells:
        return self._cases.cells

    @lazy
    def lines(self) -> list[Line]:
        """With a last line for each state, so that there always is a match."""
        anything = ((1 << self.states) - 1,) * (len(self.cells) - 1)
        return [*self._cases.lines, *(((1 << state, *anything), state) for state in range(self.states))]

    @lazy
    def matches(self) -> NDArray[np.uint8]:
        """For each cell and each of its states, a bit for each line that allows it. The bits fill whole words."""
        sets: dict[int, int] = {}
        numbers = [[sets.setdefault(allowed, len(sets)) for allowed in line[0]] for line in self.lines]
        allows = np.array([[(allowed >> state) & 1 for allowed in sets] for state in range(self.states)], bool)
        bits = np.stack([np.packbits(allows[:, column], axis=1, bitorder="little") for column in np.array(numbers).T])
        return np.pad(bits, ((0, 0), (0, 0), (0, -bits.shape[2] % 8)))

    @lazy
    def tree(self) -> Tree | None:
        """Equal nodes are one. None if it would be too large, and the lines must be matched directly."""
        return self._cases.tree or _tree_of(self)

    @property
    def fills_empty_space(self) -> bool:
        if not self.definition:  # No built-in rule does, and its cases take time to make.
            return False
        if tree := self._cases.tree:
            found = len(tree) - 1
            for _ in self.cells:
                found = tree[found][0]
            return bool(found)
        return bool(next(result for allowed, result in self.lines if all(states & 1 for states in allowed)))


def _tree_of(table: Table) -> Tree | None:
    """A node stands for the lines that still match. Those after one that matches whatever follows are dropped."""
    matches = [[int.from_bytes(bits.tobytes(), "little") for bits in cell] for cell in table.matches]
    sure = [-1]
    for cell in reversed(matches[1:]):
        sure.insert(0, sure[0] & reduce(and_, cell))
    layers, sets, steps = [], {(1 << len(table.lines)) - 1: 0}, 0
    for cell, is_sure in zip(matches, sure, strict=True):
        classes = {bits: k for k, bits in enumerate(dict.fromkeys(cell))}
        steps += len(sets) * (len(classes) * (1 + len(table.lines) // 4000) + table.states // 8)
        if steps > _MOST_STEPS:
            return None
        later: dict[int, int] = {}
        children = []
        for lines, bits in ((lines, bits) for lines in sets for bits in classes):
            left = lines & bits
            first_sure = left & is_sure
            children.append(later.setdefault(left & (first_sure ^ (first_sure - 1)), len(later)))
        layers.append((np.array(children).reshape(len(sets), -1), [classes[bits] for bits in cell]))
        sets = later
    nodes: dict[tuple[int, tuple[int, ...]], int] = {}
    ids = [table.lines[lines.bit_length() - 1][1] for lines in sets]
    for level, (by_class, class_of) in enumerate(reversed(layers)):
        ids = [
            nodes.setdefault((level, tuple(row)), len(nodes)) for row in np.array(ids)[by_class[:, class_of]].tolist()
        ]
    return [row for _, row in nodes]
