"""Find a parent, or prove that there is none.

Two questions are put to the solver, again and again with more room, taking turns:

- Is there a parent within some margin, that leaves nothing else alive? Yes settles it; no proves nothing.
- Can these cells, with some rings of dead ones, appear in any surroundings? No settles it; yes proves nothing.
"""

from dataclasses import dataclass
from typing import Literal

from hashlife.api.loading import Source, load
from hashlife.errors import ArgumentError, RuleError
from hashlife.pattern import BoxLike, Pattern, changed, checked_box, two_state
from hashlife.predecessors.formula import DEFAULT_SECONDS, has_time, time_budget
from hashlife.predecessors.questions import Goal, Question, Solvers
from hashlife.runtime.budget import Budget, Progress
from hashlife.runtime.limits import memory_cap
from hashlife.runtime.quantities import Count, count_of

DEFAULT_MARGIN = 12
_RINGS = (0, 2, 4)
_PATIENCE = 12
_MOST_SEARCHES = 2
_MOST_COUNTING_CLAUSES = 4_000_000
_BYTES_PER_COUNTING_CLAUSE = 250


@dataclass(frozen=True)
class Predecessor:
    verdict: Literal["parent", "garden-of-eden", "no-ancestor", "undecided"]
    """Going back several generations, "no-ancestor" is proved. The pattern may yet have a parent."""
    reason: str
    parent: Pattern | None = None
    is_fewest: bool = False
    """Whether it is proved that no parent within the same margin has fewer cells."""


def predecessor(
    pattern: Source,
    *,
    generations: Count = 1,
    box: BoxLike | None = None,
    margin: Count = DEFAULT_MARGIN,
    fewest: bool = False,
    seconds: float = DEFAULT_SECONDS,
    progress: Progress | None = None,
) -> Predecessor:
    """Look for a finite pattern that turns into this one, reaching at most `margin` cells beyond it.

    With a `box`, ask only whether its contents can appear, whatever appears around them. With `fewest`,
    go on to look for parents with fewer cells.
    """
    pattern, box = two_state(load(pattern), "the search for a parent"), None if box is None else checked_box(box)
    generations, margin = count_of(generations, "generations"), count_of(margin, "a margin")
    if pattern.rule.grid:
        raise RuleError(f"parents are only looked for on the plane, not on the bounded grid of {pattern.rule}")
    if not generations:
        raise ArgumentError("go back at least one generation")
    goal, budget = Goal(pattern, generations, box), time_budget(seconds, progress)
    # Nothing is gained by counting cells within a margin so narrow that it forces a dense parent.
    widths = range(min(2 if fewest else 1, margin), min(margin, 200) + 1)
    margins = [width for width in widths if (width < 5 or width % 2 == 0) and box is None and goal.fits(width + 1)]
    rings = [count for count in (_RINGS if box is None else [0]) if goal.fits(count + generations)]
    searches = [Question(goal, width, is_finite=True) for width in margins]
    proofs = [Question(goal, count, is_finite=False) for count in rings]
    solvers = Solvers()
    try:
        if answer := _take_turns(searches, proofs, solvers, budget):
            question, has_parent = answer
            solvers.keep_only(question)
            return _found(question, fewest, budget, solvers) if has_parent else _impossible(goal)
    finally:
        solvers.keep_only(None)
    if searches or proofs:
        return Predecessor("undecided", f"nothing was found or ruled out in {seconds:g} seconds")
    reason = "no parent was found within the margin, but one that reaches further is not ruled out"
    return Predecessor("undecided", reason)


def _take_turns(
    searches: list[Question], proofs: list[Question], solvers: Solvers, budget: Budget
) -> tuple[Question, bool] | None:
    """The question that settles it, and its verdict. Those that settle nothing are taken off the lists."""
    running = 1
    while (searches or proofs) and has_time(budget):
        for question in proofs[:1] + searches[:running]:
            verdict = solvers.work(question)
            if verdict is not None:
                if verdict == question.is_finite or question.goal.box:
                    return question, verdict
                solvers.drop(question)
                (searches if question.is_finite else proofs).remove(question)
        # A narrow margin may be hard to refute where a wider one is easy to fill.
        running = max(min(running, len(searches)), 1)
        if running < len(searches) and searches[running - 1].slices > _PATIENCE * searches[running - 1].room:
            if running == _MOST_SEARCHES:
                solvers.drop(searches.pop(0))
            else:
                running += 1
    return None


def _impossible(goal: Goal) -> Predecessor:
    what = "the box's contents, in any surroundings" if goal.box else "it"
    if goal.generations > 1:
        return Predecessor(
            "no-ancestor", f"no pattern, finite or not, turns into {what} in {goal.generations} generations"
        )
    return Predecessor("garden-of-eden", f"no pattern, finite or not, turns into {what}")


def _found(question: Question, fewest: bool, budget: Budget, solvers: Solvers) -> Predecessor:
    goal, is_fewest = question.goal, False
    cells = question.formula.live_cells(question.first)
    spare = (memory_cap() - question.nbytes) // _BYTES_PER_COUNTING_CLAUSE
    if fewest and len(cells) * len(question.first) <= min(_MOST_COUNTING_CLAUSES, spare):
        for verdict in question.formula.thin_out(list(question.first.values())):
            cells, is_fewest = question.formula.live_cells(question.first), verdict is False
            if not has_time(budget) or solvers.is_over_cap:
                break
    parent = Pattern.from_cells(cells, goal.pattern.rule)
    child = parent.advance(goal.generations)
    if (child.crop(goal.box) if goal.box else child) != goal.pattern:
        raise AssertionError("the solver's parent does not turn into the pattern")
    parent = changed(parent, generation=max(goal.pattern.generation - goal.generations, 0))
    what = "the box's contents, perhaps with other cells around them" if goal.box else "it"
    steps = f"{goal.generations} generations" if goal.generations > 1 else "one generation"
    reason = f"these {parent.population} cells turn into {what} in {steps}"
    return Predecessor("parent", reason + "; no fewer do within the same margin" * is_fewest, parent, is_fewest)
