"""Find and replace a part, in any of its forms."""

from collections.abc import Iterator
from dataclasses import dataclass

from hashlife.analysis import forms
from hashlife.analysis.cycle import short_cycle
from hashlife.engine.engine import DEFAULT_ENGINE
from hashlife.errors import ArgumentError, LimitError
from hashlife.geometry.boolean import combine, on_states
from hashlife.geometry.match import Matcher
from hashlife.geometry.stamp import stamp
from hashlife.geometry.transform import transformed
from hashlife.rule import Rule
from hashlife.runtime.limits import memory_cap
from hashlife_rle.tree import measure, scan
from hashlife_rle.tree.box import NO_BOX, Box
from hashlife_rle.tree.quadtree import EMPTY, Quadtree

MOST_LISTED = 1_000_000
_WIDEST_MARGIN = 1 << 20


@dataclass(frozen=True)
class Match:
    bounds: Box


@dataclass(frozen=True)
class Matches:
    """It also serves as the sequence of its `matches`."""

    count: int
    """Of all, also those that are not listed."""
    matches: tuple[Match, ...]

    def __iter__(self) -> Iterator[Match]:
        return iter(self.matches)

    def __len__(self) -> int:
        return len(self.matches)

    def __getitem__(self, index: int) -> Match:
        return self.matches[index]


class PartSearch:
    """The rule is a plain one, and the trees hold no marks."""

    def __init__(self, tree: Quadtree, part: Quadtree, rule: Rule, exact: bool, margin: int) -> None:
        if not part.root:
            raise ArgumentError("the part to look for has no cells")
        if margin > _WIDEST_MARGIN:
            raise LimitError(f"a margin is at most {_WIDEST_MARGIN:,}")
        self._rule, self._memory = rule.on_plane, memory_cap()
        self._matcher = Matcher(tree, margin, self._memory)
        found = None if exact or rule.transitions.fills_empty_space else short_cycle(part, rule)
        phases = list(forms.phases(part, self._rule, found[0] if found else 1))
        self._stride = rule.background_period
        self._forms = forms.distinct_forms(phases[:: self._stride], rule.symmetries[: 1 if exact else None])

    def count(self) -> int:
        return sum(self._matcher.count(form.tree) for form in self._forms)

    def find(self, limit: int | None) -> Matches:
        count, boxes = 0, list[Box]()
        for form in self._forms:
            if limit is not None and len(boxes) >= limit:
                count += self._matcher.count(form.tree)
                continue
            marks, size = self._matcher.marks(form.tree), (measure.bounds(form.tree) or NO_BOX)[2:]
            count += measure.population(marks)
            if (wanted := count if limit is None else min(count, limit)) > MOST_LISTED:
                raise LimitError(f"at most {MOST_LISTED:,} matches are listed; give a limit, or only count them")
            xs, ys = scan.some_cells(marks, wanted - len(boxes))
            boxes += [Box(x, y, *size) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]
        return Matches(count, tuple(map(Match, sorted(boxes, key=lambda box: (box.y, box)))))

    def replacements(self, new: Quadtree | None) -> tuple[Quadtree, Quadtree]:
        """The cells of all matches, and the new part turned, stepped and moved as the old one is in each."""
        old_cells, new_cells, union = EMPTY, EMPTY, on_states("|", has_marks=False)
        for form in self._forms:
            if not (marks := self._matcher.marks(form.tree)).root:
                continue
            box = measure.bounds(form.tree) or NO_BOX
            marks = marks.shift(-box.x, -box.y)
            old_cells = combine(old_cells, stamp(marks, form.tree, self._memory), union, self._memory)
            if new and new.root:
                later = DEFAULT_ENGINE.advance(new, self._rule, form.phase * self._stride)
                copies = stamp(marks, transformed(later, form.matrix, self._memory), self._memory)
                new_cells = combine(new_cells, copies, union, self._memory)
        return old_cells, new_cells
