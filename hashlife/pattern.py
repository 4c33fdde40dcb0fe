"""The immutable value that users hold."""

import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import IO, TYPE_CHECKING, Any, ClassVar, Union, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hashlife.engine.engine import DEFAULT_ENGINE
from hashlife.engine.instant import Instant
from hashlife.errors import ArgumentError, RuleError
from hashlife.geometry import boolean, compare, transform
from hashlife.io import records, save, sources
from hashlife.rule import LIFE, Rule
from hashlife.rules.marked import WALL, Marked, without_marks
from hashlife.rules.symmetry import SQUARE_SYMMETRIES
from hashlife.runtime.arguments import cell_of, checked_box as checked_box, iterator_of, span_of
from hashlife.runtime.budget import Budget, Progress
from hashlife.runtime.lazy import lazy
from hashlife.runtime.limits import memory_cap
from hashlife.runtime.quantities import Count, count_of, signed_count_of, whole_number, within_limit
from hashlife_rle import reading
from hashlife_rle.digits import to_text
from hashlife_rle.limits import NUMBER_BITS
from hashlife_rle.record import Record
from hashlife_rle.tree import measure, raster, reframe, scan
from hashlife_rle.tree.box import NO_BOX, Box as Box
from hashlife_rle.tree.builder import TreeBuilder
from hashlife_rle.tree.quadtree import EMPTY, Quadtree, widened
from hashlife_rle.tree.states import planes_for, populations, recoded, with_planes

if TYPE_CHECKING:  # They load LLVM, which converting a file should not wait for.
    from hashlife.analysis.contents import Contents
    from hashlife.analysis.parts import Matches, PartSearch


Source = Union["Pattern", save.PathLike, IO[bytes]]
BoxLike = tuple[int, int, int, int]
_PRINTED = Box(0, 0, 76, 50)
"""The largest pattern that `print` draws."""


class _SteppedTree:
    """The field `tree`. A pattern that a loop of steps has left in the engine has none until it is asked for."""

    def __get__(self, pattern: "Pattern | None", owner: type) -> Quadtree:
        if pattern is None:
            return EMPTY
        tree = with_planes(DEFAULT_ENGINE.tree_of(vars(pattern)["_instant"]), planes_for(pattern.rule.states))
        return vars(pattern).setdefault("tree", tree)  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False, repr=False)
class Pattern:
    """Cells at absolute positions, under a rule. x grows rightwards and y downwards.

    Make one with `hashlife.load`, `hashlife.parse`, `Pattern.from_cells` or `Pattern.from_array`.
    Patterns are equal if their rules and cells are, whatever their generations and comments; only where B0
    makes empty space alternate must the generations both be even or both odd.
    """

    tree: Quadtree = _SteppedTree()  # type: ignore[assignment]
    rule: Rule = LIFE
    generation: int = 0
    name: str | None = None
    author: str | None = None
    comments: tuple[str, ...] = ()
    _instant: ClassVar[Instant | None] = None

    def __post_init__(self) -> None:
        tree, grid = self.tree, self.rule.grid
        if not isinstance(tree, Quadtree):
            raise ArgumentError("make a pattern with load, parse, Pattern.from_cells or Pattern.from_array")
        within_limit(self.generation, "generations")
        if tree.planes != (planes := planes_for(self.rule.states)):
            object.__setattr__(self, "tree", with_planes(tree, planes))
        if (max(abs(tree.x), abs(tree.y)) + tree.side) >> (NUMBER_BITS - 1) and (box := self.full_bounds):
            within_limit(max(-box.x, -box.y, box.right + 1, box.bottom + 1, box.longer_side), "coordinates")
        if grid and self.full_bounds and grid.clearance(self.full_bounds) < 0:
            corner = f"({grid.left}, {grid.top})"
            raise RuleError(f"cells lie outside the grid of rule {self.rule}, whose top-left corner is {corner}")

    @classmethod
    def from_cells(
        cls, cells: Iterable[tuple[int, int]] | Mapping[tuple[int, int], int], rule: Rule | str = LIFE
    ) -> "Pattern":
        """The cells get state 1. Under a rule of many states, a mapping gives each its own."""
        builder, rule = TreeBuilder(memory_cap()), Rule.parse(rule)
        has_states = isinstance(cells, Mapping) and rule.states > 2
        rows = ((*cell_of(cell), cells[cell] if has_states else 1) for cell in iterator_of(cells))  # type: ignore[index]
        while batch := list(islice(rows, 1 << 14)):
            states = _checked_states(np.array([row[2] for row in batch]), rule)
            places = np.array([row[:2] for row in batch], object)[states > 0]
            xs, ys = widened(places, np.abs(places).max(initial=0)).T
            builder.add_cells(xs, ys, states[states > 0])
        return cls(builder.finish(), rule)

    @classmethod
    def from_array(cls, array: ArrayLike, x: int = 0, y: int = 0, rule: Rule | str = LIFE) -> "Pattern":
        """Elements are states; of two, any but 0 is alive. `array[0, 0]` is at (x, y), with `array[0, 1]` beside it."""
        rule = Rule.parse(rule)
        try:
            cells = np.asarray(array)
        except ValueError:
            raise ArgumentError("the array's rows must all have one length") from None
        if cells.ndim != 2 or cells.dtype.kind not in "biuf":
            raise ArgumentError("the array must have two dimensions, and hold numbers or booleans")
        states = _checked_states(cells, rule) if rule.states > 2 else cells.astype(bool, copy=False).view(np.uint8)
        return cls(raster.from_array(states, *cell_of((x, y)), memory_cap()), rule)

    @classmethod
    def from_record(cls, record: Record, rule: Rule) -> "Pattern":
        return cls(
            records.tree_of(record, rule), rule, record.generation, record.name, record.author, tuple(record.comments)
        )

    def to_record(self, with_installed_rule: bool = False) -> Record:
        record = Record(self.tree, None, self.generation, self.name, self.author, list(self.comments))
        records.give_rule(record, self.rule, with_installed_rule)
        return record

    @lazy
    def live_tree(self) -> Quadtree:
        """Without the marks of a History or Super rule."""
        return with_planes(self.tree, 1) if isinstance(self.rule.transitions, Marked) else self.tree

    @lazy
    def population(self) -> int:
        """The cells that are not in state 0. Under a History or Super rule, the live ones."""
        found = DEFAULT_ENGINE.population_of(self._instant) if self._instant and not self._instant.tree else None
        return measure.population(self.live_tree) if found is None else found

    @lazy
    def bounds(self) -> Box | None:
        """Of the cells that `population` counts, or None if there are none."""
        found = DEFAULT_ENGINE.bounds_of(self._instant) if self._instant and not self._instant.tree else None
        return found or measure.bounds(self.live_tree)

    @lazy
    def full_bounds(self) -> Box | None:
        """With any marks."""
        return measure.bounds(self.tree) if isinstance(self.rule.transitions, Marked) else self.bounds

    @property
    def states(self) -> dict[int, int]:
        """How many cells there are in each state but 0, marks included."""
        return populations(self.tree) if self.rule.states > 2 else {1: self.population} if self else {}

    def cells(self) -> Iterator[tuple[int, int]]:
        """The (x, y) of each cell that `population` counts, row by row. They are found as they are asked for."""
        yield from scan.cell_pairs(self.live_tree, memory_cap())

    def to_array(self, box: BoxLike | None = None, *, states: bool = False) -> NDArray[Any]:
        """The cells of `box`, by default the bounds, by [row, column]: as booleans, or as states with any marks."""
        box = ((self.full_bounds if states else self.bounds) or NO_BOX) if box is None else checked_box(box)
        found = raster.to_array(self.tree if states else self.live_tree, box, memory_cap())
        return found if states else np.minimum(found, 1, out=found).view(bool)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.to_array(states=self.rule.plain.states > 2), dtype)

    def advance(self, generations: Count, *, progress: Progress | None = None) -> "Pattern":
        """Return the pattern that many generations on. `progress(done, total)` is called now and then.

        A still life, oscillator or spaceship can also go back, by a negative count.
        """
        if (generations := signed_count_of(generations, "generations")) < 0:
            return self._earlier(-generations)
        generation, budget = within_limit(self.generation + generations, "generations"), Budget(generations, progress)
        state = DEFAULT_ENGINE.step(
            self._instant or Instant(self.tree, self.rule.at(self.generation)), generations, budget
        )
        budget.finish()
        if state.tree:
            later = replace(self, tree=state.tree, generation=generation)
        else:
            fields = vars(later := object.__new__(Pattern))
            fields.update(
                rule=self.rule, generation=generation, name=self.name, author=self.author, comments=self.comments
            )
        vars(later)["_instant"] = state
        return later

    def _earlier(self, generations: int) -> "Pattern":
        period, (dx, dy) = self._cycle("a negative count")
        laps, rest = divmod(-generations, period)
        later = replace(self, tree=self.unmarked().tree).advance(rest).shift(laps * dx, laps * dy)
        return replace(later, generation=self.generation - generations)

    def unmarked(self) -> "Pattern":
        """Without marks, and under the plain rule unless walls change it."""
        if isinstance(self.rule.transitions, Marked) and WALL in self.states:
            return replace(self, tree=without_marks(self.tree, self.rule.states))
        return self.with_rule(self.rule.plain)

    def _cycle(self, purpose: str) -> tuple[int, tuple[int, int]]:
        from hashlife.analysis.cycle import cycle

        bare = self.unmarked()
        return cycle(bare.tree, bare.rule.at(self.generation), purpose)

    def envelope(self, generations: Count, *, progress: Progress | None = None) -> "Pattern":
        """Every cell that is alive at some time from now until that many generations on."""
        bare, plain = self.unmarked(), self.rule.two_state("an envelope")
        history = (
            bare
            if bare.rule.states > 2
            else bare.with_rule(replace(plain, transitions=Marked(plain.life_like, "History")))
        )
        later = history.advance(count_of(generations, "generations"), progress=progress).tree
        cells = recoded(later, [int(state not in (0, WALL)) for state in range(history.rule.states)])
        return Pattern(cells, plain, self.generation)

    def phases(self) -> list["Pattern"]:
        """One period of a still life, oscillator or spaceship, beginning with this."""
        from hashlife.analysis.forms import phases

        trees = phases(self.tree, self.rule.at(self.generation), self._cycle("a list of phases")[0])
        return [replace(self, tree=tree, generation=self.generation + phase) for phase, tree in enumerate(trees)]

    def orientations(self) -> list["Pattern"]:
        """The different turns and reflections that the rule has, this one first, all with this top-left corner."""
        from hashlife.analysis.forms import at_origin, distinct_forms

        x, y, _, _ = self.full_bounds or NO_BOX
        return [
            replace(self, tree=at_origin(form.tree).shift(x, y))
            for form in distinct_forms([self.tree], self.rule.symmetries)
        ]

    def canonical(self) -> "Pattern":
        """One pattern, at (0, 0), for all positions and orientations and, if it is periodic, all phases."""
        from hashlife.analysis import forms
        from hashlife.analysis.cycle import short_cycle

        bare = self.unmarked()
        rule = bare.rule.on_plane.at(self.generation)
        period, stride = (short_cycle(bare.tree, rule) or (1,))[0], rule.background_period
        tree = forms.least(list(forms.phases(bare.tree, rule, period))[::stride], rule.symmetries)
        return Pattern(tree, bare.rule.on_plane, self.generation % stride)

    @lazy
    def apgcode(self) -> str | None:
        """None unless it is a still life, oscillator or spaceship that is small enough to have one."""
        from hashlife.analysis.cycle import apgcode_of

        return apgcode_of(self.live_tree, self.two_state("an apgcode").rule)

    def objects(self, *, progress: Progress | None = None) -> "Contents[Pattern]":
        """Each part that would repeat if it were left alone, and as unknown whatever is left."""
        from hashlife.analysis.contents import contents

        rule = self.rule.two_state("a list of objects")
        return contents(self.live_tree, rule, partial(Pattern, rule=rule, generation=self.generation), progress)

    def find(self, part: Source, *, exact: bool = False, margin: Count = 1, limit: Count | None = None) -> "Matches":
        """Where the part's cells lie, with none but its own within `margin` of them.

        Unless it is `exact`, the part may be in any orientation and, if it is periodic, in any phase.
        """
        return self._search_for(part, exact, margin).find(None if limit is None else count_of(limit, "a limit"))

    def count(self, part: Source, *, exact: bool = False, margin: Count = 1) -> int:
        """How many matches `find` has, however many that is."""
        return self._search_for(part, exact, margin).count()

    def matched(self, part: Source, *, exact: bool = False, margin: Count = 1) -> "Pattern":
        """The cells of all the matches that `find` has."""
        return Pattern(self._search_for(part, exact, margin).replacements(None)[0], self.rule, self.generation)

    def replace(self, old: Source, new: Source, *, exact: bool = False, margin: Count = 1) -> "Pattern":
        """Put `new` in the place of each match of `old`. The two keep the positions that they have to each other."""
        removed, added = self._search_for(old, exact, margin).replacements(self._cells_of(new))
        union, without = (boolean.on_states(symbol, isinstance(self.rule.transitions, Marked)) for symbol in "|-")
        kept = boolean.combine(self.tree, removed, without, memory_cap())
        return replace(self, tree=boolean.combine(kept, added, union, memory_cap()))

    def _search_for(self, part: Source, exact: bool, margin: Count) -> "PartSearch":
        from hashlife.analysis.parts import PartSearch

        rule = self.rule.plain.at(self.generation)
        return PartSearch(self.live_tree, self._cells_of(part), rule, exact, count_of(margin, "a margin"))

    def _cells_of(self, part: Source) -> Quadtree:
        """A part is taken under this pattern's rule, whatever its own."""
        rule = self.rule.plain.on_plane
        if isinstance(part, Pattern):
            return part.with_rule(rule).tree
        with sources.named_in_errors(part):
            return Pattern.from_record(*sources.read(part, rule)).tree

    def at(self, x: int, y: int) -> "Pattern":
        """Moved so that the top-left corner of its bounds is at (x, y)."""
        (x, y), box = cell_of((x, y)), self.bounds or self.full_bounds or NO_BOX
        return self.shift(x - box.x, y - box.y)

    def centred(self) -> "Pattern":
        """Moved so that its middle cell is (0, 0). Of two middle cells, that is the later."""
        box = self.bounds or self.full_bounds or NO_BOX
        return self.at(-(box.width // 2), -(box.height // 2))

    def shift(self, dx: int, dy: int) -> "Pattern":
        return replace(self, tree=self.tree.shift(*cell_of((dx, dy))))

    def rotate(self, degrees: int) -> "Pattern":
        """Turn clockwise about the cell (0, 0), by a multiple of 90 degrees."""
        turns, rest = divmod(whole_number(degrees, "an angle") % 360, 90)
        if rest:
            raise ArgumentError("an angle must be a multiple of 90 degrees")
        return replace(self, tree=transform.transformed(self.tree, SQUARE_SYMMETRIES[turns], memory_cap()))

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
        """Cells keep their states. From a History or Super form, marks that the rule lacks are dropped."""
        rule = Rule.parse(rule)
        return replace(self, tree=records.converted(self.tree, self.rule.transitions, rule), rule=rule)

    def two_state(self, purpose: str) -> "Pattern":
        """The live cells under the plain rule, for what works on nothing else."""
        if isinstance(self.rule.transitions, Marked) and WALL in self.states:
            raise RuleError(f"{purpose} needs a rule of two states, and the walls (state 6) of {self.rule} change it")
        return self.with_rule(self.rule.two_state(purpose))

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
            lines = comments.splitlines() if isinstance(comments, str) else map(str, iterator_of(comments))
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

    def _combine(self, other: "Pattern", operation: str) -> "Pattern":
        if not isinstance(other, Pattern):
            return NotImplemented
        if other.rule.plain != self.rule.plain:
            raise RuleError(f"patterns in rules {self.rule} and {other.rule} cannot be combined")
        if other.rule.at(other.generation).plain != self.rule.at(self.generation).plain:
            raise RuleError(f"under {self.rule}, an even generation cannot be combined with an odd one")
        rule = max(self.rule, other.rule, key=lambda rule: rule.states)
        on_leaves = boolean.on_states(operation, has_marks=isinstance(rule.transitions, Marked))
        return Pattern(boolean.combine(self.tree, other.tree, on_leaves, memory_cap()), rule, self.generation)

    def __or__(self, other: "Pattern") -> "Pattern":
        return self._combine(other, "|")

    def __and__(self, other: "Pattern") -> "Pattern":
        return self._combine(other, "&")

    def __xor__(self, other: "Pattern") -> "Pattern":
        return self._combine(other, "^")

    def __sub__(self, other: "Pattern") -> "Pattern":
        return self._combine(other, "-")

    def __contains__(self, cell: tuple[int, int]) -> bool:
        return bool(measure.state_at(self.live_tree, *cell_of(cell)))

    @overload
    def __getitem__(self, place: tuple[int, int]) -> int: ...

    @overload
    def __getitem__(self, place: BoxLike | tuple[slice, slice]) -> "Pattern": ...

    def __getitem__(self, place: Any) -> "int | Pattern":
        """`[x, y]` is a cell's state. `[box]` and `[left:right, top:bottom]` crop; a minus counts from no end."""
        if isinstance(place, tuple) and len(place) == len(NO_BOX):
            return self.crop(place)
        if not isinstance(place, tuple) or len(place) != 2 or not any(isinstance(part, slice) for part in place):
            return measure.state_at(self.tree, *cell_of(place))
        whole = self.full_bounds or NO_BOX
        (x, width), (y, height) = span_of(place[0], whole.x, whole.right), span_of(place[1], whole.y, whole.bottom)
        return self.crop(x, y, width, height)

    __iter__ = None  # Or else Python would try `pattern[0]`.

    def __bool__(self) -> bool:
        return bool(self.population if self._instant and not self._instant.tree else self.live_tree.root)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        if (self.rule.at(self.generation), self.bounds) != (other.rule.at(other.generation), other.bounds):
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
        box, letters = self.full_bounds, ".O" if self.rule.states == 2 else ".ABCDEFGHIJKLMNOPQRSTUVWX".ljust(256, "#")
        if not box or box.width > _PRINTED.width or box.height > _PRINTED.height:
            return repr(self)
        return "\n".join("".join(letters[cell] for cell in row) for row in self.to_array(states=True).tolist())

    def _repr_png_(self) -> bytes:
        """Jupyter shows this."""
        from hashlife.analysis.body import body_box
        from hashlife.render.framing import padded
        from hashlife.render.images import preview

        return preview(self.tree, self.rule, padded(body_box(self.tree, self.rule)), 480)

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        """A pickle holds a macrocell file, so it does not depend on how patterns are kept in memory."""
        return _unpickle, (b"".join(save.chunks(self.to_record(with_installed_rule=True), save.format_named("mc"))),)


def tree_of(pattern: Pattern) -> Quadtree:
    """Return all the cells of a pattern, with the marks of a History or Super rule."""
    return pattern.tree


def live_tree_of(pattern: Pattern) -> Quadtree:
    """Return the cells of a pattern without the marks of a History or Super rule."""
    return pattern.live_tree


def full_bounds_of(pattern: Pattern) -> Box | None:
    """Return the smallest box that holds every live cell and every mark, or None if there are none."""
    return pattern.full_bounds


def changed(
    pattern: Pattern, *, tree: Quadtree | None = None, rule: Rule | None = None, generation: int | None = None
) -> Pattern:
    """Return a pattern with the parts that are given, and otherwise like this one."""
    parts = {"tree": tree, "rule": rule, "generation": generation}
    return replace(pattern, **{key: part for key, part in parts.items() if part is not None})  # type: ignore[arg-type]


def from_record(record: Record, rule: Rule) -> Pattern:
    """Return the pattern that a codec has read, under a rule."""
    return Pattern.from_record(record, rule)


def record_of(pattern: Pattern, with_installed_rule: bool = False) -> Record:
    """Return a pattern in the form that codecs write."""
    return pattern.to_record(with_installed_rule)


def unmarked(pattern: Pattern) -> Pattern:
    """Return a pattern without its marks, and under the plain rule unless walls change it."""
    return pattern.unmarked()


def two_state(pattern: Pattern, purpose: str) -> Pattern:
    """Return the live cells under the plain rule, for a purpose that needs two states."""
    return pattern.two_state(purpose)


def _unpickle(macrocell: bytes) -> Pattern:
    record = reading.read(io.BytesIO(macrocell), memory_cap())
    return Pattern.from_record(record, records.rule_of(record))


def _checked_states(states: NDArray[Any], rule: Rule) -> NDArray[np.uint8]:
    if states.dtype.kind not in "biuf" or not ((states >= 0) & (states < rule.states) & (states % 1 == 0)).all():
        raise ArgumentError(f"the states of {rule} are the whole numbers from 0 to {rule.states - 1}")
    return states.astype(np.uint8, copy=False)
