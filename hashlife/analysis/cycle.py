"""Whether a pattern repeats from its very start."""

from hashlife.analysis.context import Context, Shift
from hashlife.analysis.findings import Findings
from hashlife.analysis.objects.cells import Cells
from hashlife.analysis.objects.shapes import Recogniser
from hashlife.errors import ArgumentError
from hashlife.rule import Rule
from hashlife.runtime.budget import OutOfBudgetError
from hashlife_rle.tree import measure
from hashlife_rle.tree.quadtree import Quadtree

_HORIZON, _WORK = 10_000, 1_000_000
_MOST_LISTED_CELLS = 100_000


def short_cycle(tree: Quadtree, rule: Rule) -> tuple[int, Shift] | None:
    """The period and displacement on the plane, if they show in a moment. Marks are left out."""
    context = Context(tree, rule.on_plane, None, work=_WORK)
    if not context.start.root:
        return 1, (0, 0)
    recogniser = Recogniser(context)
    try:
        if context.is_life_like and measure.population(tree) <= _MOST_LISTED_CELLS:
            shape = recogniser.recognise(Cells.of(tree, context.budget), 0, _HORIZON, _WORK)
        else:
            shape = recogniser.recognise_tree(context.start, 0, _HORIZON, _WORK)
    except OutOfBudgetError:
        return None
    return (shape.period * context.unit, shape.displacement) if shape else None


def cycle(tree: Quadtree, rule: Rule, purpose: str) -> tuple[int, Shift]:
    """Like `short_cycle`, but on the rule's own grid, and with all the patience of `classify`."""
    if not rule.grid and (found := short_cycle(tree, rule)):
        return found
    known = Findings(Context(tree, rule, None)).classification()
    if known.class_ not in ("I", "II", "III"):
        raise ArgumentError(f"{purpose} needs a still life, oscillator or spaceship, and this is: {known}")
    assert known.period
    assert known.displacement
    return known.period, known.displacement


def apgcode_of(tree: Quadtree, rule: Rule) -> str | None:
    """Nothing of a longer period than `short_cycle` looks for has one."""
    if rule.grid or not (found := short_cycle(tree, rule)):
        return None
    return Findings(Context(tree, rule, 4 * found[0] + _HORIZON)).classification().apgcode
