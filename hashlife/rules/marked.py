"""The History and Super forms of a two-state rule. Odd states are alive, and the rest is marks, except for walls."""

from dataclasses import dataclass

from hashlife.rules.life_like import LifeLike
from hashlife.rules.transitions import Transitions
from hashlife_rle.tree.quadtree import Quadtree
from hashlife_rle.tree.states import planes_for, recoded, with_planes

WALL = 6
"""It never changes, and kills its live neighbours."""
FORMS = {"History": 7, "Super": 26}
_COLOURS = {
    1: (90, 235, 120),
    2: (40, 60, 150),
    3: (235, 255, 235),
    4: (235, 70, 70),
    5: (250, 225, 70),
    6: (115, 115, 115),
}
_HISTORY_NAMES = (
    "dead",
    "alive",
    "once alive",
    "marked, alive",
    "marked, dead",
    "alive from the start",
    "wall",
)
_SUPER_NAMES = (
    *_HISTORY_NAMES,
    "trail stopper, alive",
    "trail stopper, dead",
    "alive, with the second trail",
    "second trail",
    "alive, with the third trail",
    "third trail",
    "alive without a trail, 1",
    "label that vanishes",
    "alive without a trail, 2",
    "label that vanishes when touched",
    "alive without a trail, 3",
    "cycling label, 1",
    "alive without a trail, 4",
    "cycling label, 2",
    "alive without a trail, 5",
    "cycling label, 3",
    "alive without a trail, 6",
    "label that appears when touched",
    "alive without a trail, 7",
)


@dataclass(frozen=True)
class Marked(Transitions):
    base: LifeLike
    form: str
    colours = _COLOURS

    def __post_init__(self) -> None:
        object.__setattr__(self, "states", FORMS[self.form])

    @property
    def state_names(self) -> tuple[str, ...]:
        return _HISTORY_NAMES if self.form == "History" else _SUPER_NAMES

    def __str__(self) -> str:
        return ("Life" if str(self.base) == "B3/S23" else str(self.base)) + self.form


def without_marks(tree: Quadtree, states: int) -> Quadtree:
    """Live cells and walls alone, which are all that bears on the future."""
    return with_planes(
        recoded(tree, [state if state == WALL else state % 2 for state in range(states)]), planes_for(states)
    )
