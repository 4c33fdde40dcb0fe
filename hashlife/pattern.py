"""The immutable value that users hold."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hashlife.engine.engine import DEFAULT_ENGINE
from hashlife.errors import ArgumentError, RuleError
from hashlife.geometry import boolean, compare, transform
from hashlife.io import save
from hashlife.rule import LIFE, Rule
from hashlife.runtime.budget import Budget, Progress
from hashlife.runtime.lazy import lazy
from hashlife.runtime.limits import memory_cap
from hashlife.runtime.quantities import Count, count_of, whole_number, within_limit
from hashlife_rle import reading
from hashlife_rle.digits import to_text
from hashlife_rle.limits import NUMBER_BITS, require_memory
from hashlife_rle.record import Record
from hashlife_rle.tree import measure, raster, reframe, scan
from hashlife_rle.tree.box import NO_BOX, Box
from hashlife_rle.tree.builder import TreeBuilder
from hashlife_rle.tree.quadtree import EMPTY, Quadtree, widened

__all__ = ["Box", "BoxLike", "Pattern", "checked_box"]

BoxLike = tuple[int, int, int, int]
_PRINTED = Box(0, 0, 76, 50)
"""The largest pattern that `print` draws."""


@dataclass(frozen=True, eq=False, repr=False)
class Pattern:
    """Live cells at absolute positions, under a rule. x grows rightwards and y downwards.

    Make one with `hashlife.load`, `hashlife.parse`, `Pattern.from_cells` or `Pattern.from_array`.
    Patterns are equal if their rules and cells are, whatever their generations and comments.
    """

    tree: Quadtree = EMPTY
    rule: Rule = LIFE
    generation: int = 0
    name: str | None = None
    author: str | None = None
    comments: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        tree, grid = self.tree, self.rule.grid
        if not isinstance(tree, Quadtree):
            raise ArgumentError("make a pattern with load, parse, Pattern.from_cells or Pattern.from_array")
        within_limit(self.generation, "generations")
        if (max(abs(tree.x), abs(tree.y)) + tree.side) >> (NUMBER_BITS - 1) and (box := self.bounds):
            within_limit(max(-box.x, -box.y, box.right + 1, box.bottom + 1, box.longer_side), "coordinates")
        if grid and self.bounds and grid.clearance(self.bounds) < 0:
            corner = f"({grid.left}, {grid.top})"
            raise RuleError(f"cells lie outside the grid of rule {self.rule}, whose top-left corner is {corner}")

    @classmethod
    def from_cells(cls, cells: Iterable[tuple[int, int]], rule: Rule | str = LIFE) -> "Pattern":
        builder = TreeBuilder(memory_cap())
        pairs = (_cell(cell) for cell in _iterator(cells))
        while batch := list(islice(pairs, 1 << 14)):
            numbers = np.array(batch, object)
            builder.add_cells(*widened(numbers, np.abs(numbers).max()).T)
        return cls(builder.finish(), Rule.parse(rule))

    @classmethod
    def from_array(cls, array: ArrayLike, x: int = 0, y: int = 0, rule: Rule | str = LIFE) -> "Pattern":
        """Nonzero elements are alive. `array[0, 0]` lies at (x, y), and `array[0, 1]` to its right."""
        try:
            cells = np.asarray(array)
        except ValueError:
            raise ArgumentError("the array's rows must all have one length") from None
        if cells.ndim != 2 or cells.dtype.kind not in "biuf":
            raise ArgumentError("the array must have two dimensions, and hold numbers or booleans")
        packed = np.packbits(cells.astype(bool, copy=False), axis=1, bitorder="little")
        bitmap = np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 4)))).view("<u4")
        return cls(raster.from_bitmap(bitmap, *_cell((x, y)), memory_cap()), Rule.parse(rule))

    @classmethod
    def from_record(cls, record: Record) -> "Pattern":
        rule, tree = Rule.parse(record.rule or LIFE), record.tree
        if rule.grid and record.unplaced_size:
            tree = tree.shift(*rule.grid.corner_for(*record.unplaced_size))
        return cls(tree, rule, record.generation, record.name, record.author, tuple(record.comments))

    def to_record(self) -> Record:
        return Record(self.tree, str(self.rule), self.generation, self.name, self.author, list(self.comments))

    @lazy
    def population(self) -> int:
        return measure.population(self.tree)

    @lazy
    def bounds(self) -> Box | None:
        """(x, y, width, height) of the live cells, or None if there are none."""
        return measure.bounds(self.tree)

    def cells(self) -> Iterator[tuple[int, int]]:
        """The (x, y) of each live cell, row by row. They are found as they are asked for."""
        yield from scan.cell_pairs(self.tree, memory_cap())

    def to_array(self, box: BoxLike | None = None) -> NDArray[np.bool_]:
        """The cells of `box`, by default the bounds, as booleans indexed by [row, column]."""
        box = (self.bounds or NO_BOX) if box is None else checked_box(box)
        what = f"an array of {box.width:,} x {box.height:,} cells" if box.longer_side < 10**30 else "so large an array"
        require_memory((box.width + 1) * (box.height + 1) * 5 // 4, memory_cap(), what)
        bitmap = raster.to_bitmap(self.tree, box, memory_cap()).astype("<u4", copy=False)
        return np.unpackbits(bitmap.view(np.uint8), axis=1, count=box.width, bitorder="little").view(bool)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.to_array(), dtype)

    def advance(self, generations: Count, *, progress: Progress | None = None) -> "Pattern":
        """Return the pattern that many generations on. `progress(done, total)` is called now and then."""
        generations = count_of(generations, "generations")
        generation, budget = within_limit(self.generation + generations, "generations"), Budget(generations, progress)
        tree = DEFAULT_ENGINE.advance(self.tree, self.rule, generations, budget)
        budget.finish()
        return replace(self, tree=tree, generation=generation)

    def shift(self, dx: int, dy: int) -> "Pattern":
        return replace(self, tree=self.tree.shift(*_cell((dx, dy))))

    def rotate(self, degrees: int) -> "Pattern":
        """Turn clockwise about the cell (0, 0), by a multiple of 90 degrees."""
        turns, rest = divmod(whole_number(degrees, "an angle") % 360, 90)
        if rest:
            raise ArgumentError("an angle must be a multiple of 90 degrees")
        tree = transform.transpose(self.tree) if turns % 2 else self.tree
        tree = transform.flip_x(tree) if turns in (1, 2) else tree
        return replace(self, tree=transform.flip_y(tree) if turns in (2, 3) else tree)

    def flip_x(self) -> "Pattern":
        """Swap left and right: (x, y) goes to (-x, y)."""
        return replace(self, tree=transform.flip_x(self.tree))

    def flip_y(self) -> "Pattern":
        """Swap top and bottom: (x, y) goes to (x, -y)."""
        return replace(self, tree=transform.flip_y(self.tree))

    def transpose(self) -> "Pattern":
        """(x, y) goes to (y, x)."""
        return replace(self, tree=transform.transpose(self.tree))

    def crop(
        self, x: int | BoxLike, y: int | None = None, width: int | None = None, height: int | None = None
    ) -> "Pattern":
        """Keep the cells in a box, given whole or in parts. The name, author and comments are the whole's, and go."""
        tree = reframe.crop(self.tree, checked_box(x if y is None else (x, y, width, height)), memory_cap())
        return Pattern(tree, self.rule, self.generation)

    def with_rule(self, rule: Rule | str) -> "Pattern":
        return replace(self, rule=Rule.parse(rule))

    def with_generation(self, generation: Count) -> "Pattern":
        return replace(self, generation=count_of(generation, "a generation"))

    def with_notes(
        self, *, name: str | None = None, author: str | None = None, comments: str | Iterable[str] | None = None
    ) -> "Pattern":
        """Set those that are given. Empty text removes one."""
        changes: dict[str, Any] = {
            key: " ".join(str(text).split()) or None
            for key, text in (("name", name), ("author", author))
            if text is not None
        }
        if comments is not None:
            lines = comments.splitlines() if isinstance(comments, str) else map(str, _iterator(comments))
            changes["comments"] = tuple(part.rstrip() for line in lines for part in line.splitlines() or [""])
        return replace(self, **changes)

    def save(self, path: save.PathLike, format: str | None = None) -> tuple[str, ...]:
        """Write a file, whole or not at all, and return the names of the parts that its format cannot hold."""
        record, path = self.to_record(), save.as_path(path)
        target = save.choose_format(path, format)
        save.save(record, path, target)
        return save.losses(record, target)

    def to_text(self, format: str = "rle") -> str:
        chunks = save.chunks(self.to_record(), save.format_named(format))
        return b"".join(chunks).decode("utf-8", "surrogateescape")

    def _combine(self, other: "Pattern", operation: Callable[..., Any]) -> "Pattern":
        if not isinstance(other, Pattern):
            return NotImplemented
        if other.rule != self.rule:
            raise RuleError(f"patterns in rules {self.rule} and {other.rule} cannot be combined")
        tree = boolean.combine(self.tree, other.tree, operation, memory_cap())
        return Pattern(tree, self.rule, self.generation)

    def __or__(self, other: "Pattern") -> "Pattern":
        return self._combine(other, np.bitwise_or)

    def __and__(self, other: "Pattern") -> "Pattern":
        return self._combine(other, np.bitwise_and)

    def __xor__(self, other: "Pattern") -> "Pattern":
        return self._combine(other, np.bitwise_xor)

    def __sub__(self, other: "Pattern") -> "Pattern":
        return self._combine(other, boolean.without)

    def __contains__(self, cell: tuple[int, int]) -> bool:
        return bool(measure.state_at(self.tree, *_cell(cell)))

    def __bool__(self) -> bool:
        return bool(self.tree.root)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        if (self.rule, self.bounds, self.population) != (other.rule, other.bounds, other.population):
            return False
        return hash(self) == hash(other) and compare.same_cells(self.tree, other.tree, memory_cap())

    @lazy
    def _hash(self) -> int:
        return hash((self.rule.transitions, compare.fingerprint(self.tree)))

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        return f"<Pattern{name}: {to_text(self.population)} cells, generation {to_text(self.generation)}, {self.rule}>"

    def __str__(self) -> str:
        """A small pattern is drawn."""
        box = self.bounds
        if not box or box.width > _PRINTED.width or box.height > _PRINTED.height:
            return repr(self)
        return "\n".join("".join(".O"[cell] for cell in row) for row in self.to_array().tolist())

    def _repr_png_(self) -> bytes:
        """Jupyter shows this."""
        from hashlife.analysis.body import body_box
        from hashlife.render.framing import padded
        from hashlife.render.images import preview

        return preview(self.tree, padded(body_box(self.tree, self.rule)), 480)

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        """A pickle holds a macrocell file, so it does not depend on how patterns are kept in memory."""
        return _unpickle, (b"".join(save.chunks(self.to_record(), save.format_named("mc"))),)


def _unpickle(macrocell: bytes) -> Pattern:
    return Pattern.from_record(reading.read(io.BytesIO(macrocell), memory_cap()))


def _iterator(values: Any) -> Iterator[Any]:
    try:
        return iter(values)  # type: ignore[no-any-return]
    except TypeError:
        raise ArgumentError(f"expected a collection, not {type(values).__name__}") from None


def _cell(cell: Any) -> tuple[int, int]:
    try:
        x, y = cell
    except (TypeError, ValueError):
        raise ArgumentError("a cell must be a pair (x, y)") from None
    return whole_number(x, "a coordinate"), whole_number(y, "a coordinate")


def checked_box(box: Any) -> Box:
    parts = list(_iterator(box))
    if len(parts) != 4:
        raise ArgumentError("a box must be (x, y, width, height)")
    return Box(*_cell(parts[:2]), count_of(parts[2], "a width"), count_of(parts[3], "a height"))
