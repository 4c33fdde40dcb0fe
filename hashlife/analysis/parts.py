"""Find and replace a part, in any of its forms. A *form* is one of its phases, in one orientation."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hashlife.analysis import forms
from hashlife.analysis.cycle import short_cycle
from hashlife.engine.engine import DEFAULT_ENGINE
from hashlife.errors import ArgumentError, LimitError
from hashlife.geometry import joins
from hashlife.geometry.boolean import combine, on_states
from hashlife.geometry.match import Matcher
from hashlife.geometry.stamp import stamp
from hashlife.geometry.transform import transformed
from hashlife.rule import Rule
from hashlife.runtime.limits import memory_cap
from hashlife_rle.limits import require_memory
from hashlife_rle.tree import measure, scan
from hashlife_rle.tree.box import NO_BOX, Box
from hashlife_rle.tree.quadtree import EMPTY, Quadtree
from hashlife_rle.tree.reframe import crop

_UNTURNED = (1, 0, 0, 1)
MOST_LISTED = 1_000_000
"""Listing so many matches takes some seconds."""
_BYTES_PER_MATCH = 1000
"""A listed match takes this much as a result, with its row of JSON."""
_WIDEST_MARGIN = 1 << 20
"""Every doubling of the margin costs two more passes over the part, and no real search needs a wider one."""


@dataclass(frozen=True)
class Match:
    """This is one place where a part was found."""

    bounds: Box
    """If the match straddles a join of the grid, this sticks out on one side."""


@dataclass(frozen=True)
class Matches:
    """This is the result of `Pattern.find`. It also serves as the sequence of its `matches`."""

    count: int
    """This counts all the matches, also those that are not listed."""
    matches: tuple[Match, ...]
    """They are in reading order."""

    def __iter__(self) -> Iterator[Match]:
        return iter(self.matches)

    def __len__(self) -> int:
        return len(self.matches)

    def __getitem__(self, index: int) -> Match:
        return self.matches[index]


class Replacement(NamedTuple):
    """These are the cells of all the matches, and the cells that take their places."""

    removed: Quadtree
    added: Quadtree


class PartSearch:
    """This is a search for one part in one tree. The rule is no History or Super form, and there are no marks.

    Args:
        tree: The cells that are searched.
        part: The cells that are sought.
        rule: The rule, with its grid, which gives the part's phases and orientations.
        exact: Whether the part is sought only as it is given.
        margin: The distance from the part's cells within which a match may have no others.
    """

    def __init__(self, tree: Quadtree, part: Quadtree, rule: Rule, exact: bool, margin: int) -> None:
        if not part.root:
            raise ArgumentError("the part to look for has no cells")
        if margin > _WIDEST_MARGIN:
            raise LimitError(f"a margin is at most {_WIDEST_MARGIN:,}")
        self._rule = rule
        self._memory = memory_cap()
        self._forms = self._possible_forms(tree, part, exact)
        self._searched = tree
        if rule.grid and self._forms:
            boxes = [measure.bounds(form.tree) or NO_BOX for form in self._forms]
            across = max(box.width for box in boxes) - 1 + margin if rule.grid.width else 0
            down = max(box.height for box in boxes) - 1 + margin if rule.grid.height else 0
            self._searched = joins.unfolded(tree, rule.grid, across, down, self._memory)
        self._is_unfolded = self._searched is not tree
        self._matcher = Matcher(self._searched, margin, self._memory)

    def _possible_forms(self, tree: Quadtree, part: Quadtree, exact: bool) -> list[forms.Form]:
        """Return the forms of the part, except those that are too large to be in the tree."""
        phases = [part] if exact else self._phases_of(part)
        if min(map(measure.population, phases)) > measure.population(tree):
            return []
        matrices = [_UNTURNED] if exact else self._rule.symmetries
        room = measure.bounds(tree) or NO_BOX
        if self._rule.grid:  # A match may straddle a join, so it is the grid's finite sides that limit it.
            room = self._rule.grid.around(room)
        possible = []
        for form in forms.distinct_forms(phases, matrices):
            box = measure.bounds(form.tree) or NO_BOX
            if box.width <= room.width and box.height <= room.height:
                possible.append(form)
        return possible

    def _phases_of(self, part: Quadtree) -> list[Quadtree]:
        """Return the phases of the part if it soon repeats when alone on the plane, and otherwise just the part."""
        plane_rule = self._rule.on_plane
        if plane_rule.transitions.fills_empty_space:  # Such a rule cannot run on the plane at all.
            return [part]
        cycle = short_cycle(part, plane_rule)
        if not cycle:
            return [part]
        period, _ = cycle
        # Where empty space alternates, every other generation is shown inverted, and cannot match.
        return list(forms.phases(part, plane_rule, period))[:: plane_rule.background_period]

    def _corners(self, form: forms.Form) -> Quadtree:
        """Return a cell at the top-left corner of the bounds of each match of one form."""
        corners = self._matcher.corners(form.tree)
        if not self._rule.grid or not self._is_unfolded or not corners.root:
            return corners
        box = measure.bounds(form.tree) or NO_BOX
        everywhere = measure.bounds(corners) or NO_BOX
        kept = EMPTY
        for region in joins.corners_of_one_copy(self._rule.grid, box.width, box.height, everywhere):
            kept = combine(kept, crop(corners, region, self._memory), np.bitwise_or, self._memory)
        return kept

    def _count(self, form: forms.Form) -> int:
        return measure.population(self._corners(form)) if self._is_unfolded else self._matcher.count(form.tree)

    def count(self) -> int:
        """Return the number of matches."""
        return sum(map(self._count, self._forms))

    def find(self, limit: int | None) -> Matches:
        """Count the matches, and list up to `limit` of them."""
        count = 0
        boxes: list[Box] = []
        for form in self._forms:
            if limit is not None and len(boxes) >= limit:
                count += self._count(form)
                continue
            corners = self._corners(form)
            count += measure.population(corners)
            wanted = count if limit is None else min(count, limit)
            if wanted > MOST_LISTED:
                raise LimitError(f"at most {MOST_LISTED:,} matches are listed; give a limit, or only count them")
            require_memory(_BYTES_PER_MATCH * wanted, self._memory, f"a list of {wanted:,} matches")
            _, _, width, height = measure.bounds(form.tree) or NO_BOX
            xs, ys = scan.some_cells(corners, wanted - len(boxes))
            boxes += [Box(x, y, width, height) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]
        boxes.sort(key=lambda box: (box.y, box))
        return Matches(count, tuple(map(Match, boxes)))

    def replacement(self, new: Quadtree) -> Replacement:
        """Return the cells of all the matches, and the new part turned, stepped and moved as the old one is in each."""
        memory = self._memory
        rule = self._rule.on_plane
        union = on_states("|", has_marks=False)
        removed = EMPTY
        added = EMPTY
        for form in self._forms:
            corners = self._corners(form)
            if not corners.root:
                continue
            box = measure.bounds(form.tree) or NO_BOX
            origins = corners.shift(-box.x, -box.y)
            removed = combine(removed, stamp(origins, form.tree, memory), union, memory)
            if new.root:
                later = DEFAULT_ENGINE.advance(new, rule, form.phase * rule.background_period)
                copies = stamp(origins, transformed(later, form.matrix, memory), memory)
                added = combine(added, copies, union, memory)
        grid = self._rule.grid
        return Replacement(joins.folded(removed, grid, memory), joins.folded(added, grid, memory))
