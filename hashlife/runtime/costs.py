"""These are the prices of each kind of work in a `Budget`. A unit is about a microsecond on a slow machine."""

from typing import NamedTuple


class Cost(NamedTuple):
    """A cost is the price of one kind of work, as a function of its size."""

    fixed: int = 0
    """Each time costs this many units, however small the work is."""
    per_height: int = 0
    """Each level of the tree that is worked on costs this many units."""
    items_per_unit: float = 1
    """This many items cost one unit. The comment beside each cost says what its items are."""

    def of(self, items: int = 0, height: int = 0) -> int:
        """Return the units for doing the work once, on so many items in a tree of that height."""
        return self.fixed + self.per_height * height + int(items // self.items_per_unit)


SOLVING = Cost(items_per_unit=1.5)  # Nodes.
COPYING_A_TREE = Cost(fixed=400, per_height=15, items_per_unit=500)  # Bytes, in and out.
STEPPING_DIRECTLY = Cost(fixed=10, items_per_unit=500)  # Bytes of tiles, in all passes.
JOINING_EDGES = Cost(fixed=500, items_per_unit=1)  # Cells on the rim of a new board.
TRACING = Cost(fixed=40, items_per_unit=25)  # Cells, in all generations.
LISTING_CELLS = Cost(per_height=40, items_per_unit=8)  # Cells.
BUILDING_A_TREE = Cost(per_height=150, items_per_unit=4)  # Cells.
COUNTING_A_TREE = Cost(per_height=10, items_per_unit=1000)  # Bytes.
SIGNING_A_TREE = Cost(fixed=200, per_height=50, items_per_unit=200)  # Bytes.
CROPPING_A_TREE = Cost(per_height=120, items_per_unit=50)  # Bytes.
COMPARING_TREES = Cost(per_height=300, items_per_unit=50)  # Bytes.
GROUPING_CELLS = Cost(fixed=200, items_per_unit=3)  # Cells.
SORTING_BOXES = Cost(fixed=100, items_per_unit=6)  # Boxes.
SWEEPING_BOXES = Cost(items_per_unit=700)  # Pairs.
LABELLING_PIECES = Cost(fixed=200, items_per_unit=5)  # Cells.
LOOKING_UP_PIECES = Cost()  # Pieces.
TRYING_A_GROUP = Cost(fixed=100, items_per_unit=5)  # Cells.
LOOKING_UP_A_GROUP = Cost(fixed=10)  # Objects.
JOINING_PHASES = Cost(fixed=10, items_per_unit=0.333)  # Objects.
PLACING_A_SHAPE = Cost(fixed=60)
SORTING_CELLS = Cost(items_per_unit=5)  # Cells.
SHARING_LANES = Cost(fixed=300, items_per_unit=8)  # Pairs.
WEIGHING_PLACES = Cost(fixed=80, items_per_unit=30)  # Places times edges.
FITTING_A_TREND = Cost(fixed=10)
