"""What each kind of work counts for in a `Budget`. A unit is about a microsecond on a slow machine."""

from typing import NamedTuple


class Cost(NamedTuple):
    fixed: int = 0
    per_height: int = 0
    """Of a tree."""
    items_per_unit: float = 1
    """The comments say what is counted."""

    def of(self, items: int = 0, height: int = 0) -> int:
        return self.fixed + self.per_height * height + int(items // self.items_per_unit)


SOLVING = Cost(items_per_unit=1.5)  # Nodes.
COPYING_A_TREE = Cost(400, 15, 500)  # Bytes, in and out.
STEPPING_DIRECTLY = Cost(10, 0, 500)  # Bytes of tiles, in all passes.
TRACING = Cost(40, 0, 25)  # Cells, in all generations.
LISTING_CELLS = Cost(0, 40, 8)  # Cells.
BUILDING_A_TREE = Cost(0, 150, 4)  # Cells.
COUNTING_A_TREE = Cost(0, 10, 1000)  # Bytes.
SIGNING_A_TREE = Cost(200, 50, 200)  # Bytes.
CROPPING_A_TREE = Cost(0, 120, 50)  # Bytes.
COMPARING_TREES = Cost(0, 300, 50)  # Bytes.
GROUPING_CELLS = Cost(200, 0, 3)  # Cells.
SORTING_BOXES = Cost(100, 0, 6)  # Boxes.
SWEEPING_BOXES = Cost(0, 0, 700)  # Pairs.
LABELLING_PIECES = Cost(200, 0, 5)  # Cells.
LOOKING_UP_PIECES = Cost()  # Pieces.
TRYING_A_GROUP = Cost(100, 0, 5)  # Cells.
LOOKING_UP_A_GROUP = Cost(10)  # Objects.
JOINING_PHASES = Cost(10, 0, 0.333)  # Objects.
PLACING_A_SHAPE = Cost(60)
SORTING_CELLS = Cost(0, 0, 5)  # Cells.
SHARING_LANES = Cost(300, 0, 8)  # Pairs.
WEIGHING_PLACES = Cost(80, 0, 30)  # Places times edges.
FITTING_A_TREND = Cost(10)
