"""Questions about a pattern, answered for the page."""

from typing import TYPE_CHECKING

from hashlife.analysis.report.naming import common_name
from hashlife.analysis.report.results import Lifespan
from hashlife.api.analyses import fate_of
from hashlife.errors import ArgumentError
from hashlife.pattern import Pattern
from hashlife.runtime.budget import Budget
from hashlife.viewer.messages import Message, texts
from hashlife_rle.digits import to_text
from hashlife_rle.tree.box import Box

if TYPE_CHECKING:
    from hashlife.analysis.contents import PlacedObject

_MOST_HIGHLIGHTED = 5000
_MOST_CELLS_NAMED_WHOLE = 3000
_NAMED_REACH, _CUT_MARGIN = 128, 48


def examined(start: Pattern, budget: Budget) -> Message:
    findings = fate_of(start, None, budget.report)
    kind = findings.classification()
    fate = findings.lifespan() if findings.context.is_life_like else Lifespan("undecided", False, kind.description)
    return {
        "from": to_text(start.generation),
        "class": f"class V: {fate.reason}" if kind.class_ == "V" and fate.lifespan else kind.description,
        "lifespan": None if fate.lifespan is None else to_text(fate.lifespan),
        "final_population": None if fate.final_population is None else to_text(fate.final_population),
        "verdict": fate.verdict,
        "census": [[code, common_name(code) or code, count] for code, count in (fate.census or {}).items()],
    }


def copies(pattern: Pattern, selection: Box, view: Box) -> Message:
    """They are all counted. If they are too many to show, those in the view come first."""
    part = pattern.crop(selection)
    if not part:
        raise ArgumentError("select some live cells first")
    found = pattern.find(part, limit=_MOST_HIGHLIGHTED)
    boxes = [match.bounds for match in found.matches]
    if found.count > len(boxes):
        near = pattern.crop(view.pad(2 * selection.longer_side + _CUT_MARGIN)).find(part, limit=_MOST_HIGHLIGHTED)
        boxes = [match.bounds for match in near.matches if match.bounds.intersect(view)]
    return {"count": to_text(found.count), "boxes": list(map(texts, boxes))}


class Objects:
    """It remembers the last list, since a pointer asks about one pattern many times."""

    def __init__(self) -> None:
        self._last: tuple[Pattern, Box | None, list[PlacedObject[Pattern]]] | None = None

    def at(self, pattern: Pattern, x: int, y: int, reach: int, budget: Budget) -> Message | None:
        """A large pattern is cut down first. Whatever comes near the cut may be a fragment, and gets no name."""
        spot, window = Box(x, y, 1, 1).pad(reach), None
        if not pattern.crop(spot.pad(4)):
            return None
        if pattern.population > _MOST_CELLS_NAMED_WHOLE:
            window = Box(x & -32, y & -32, 32, 32).pad(_NAMED_REACH)
        near = [found for found in self._within(pattern, window, budget) if found.bounds.intersect(spot)]
        found = min(near, key=lambda found: ((x, y) not in found.pattern, found.bounds.area), default=None)
        if not found or (window and window.union(found.bounds.pad(_CUT_MARGIN)) != window):
            return None
        facts = {"name": found.name, "apgcode": found.apgcode, "period": found.period}
        return facts | {"box": texts(found.bounds), "moves": any(found.displacement or ())}

    def boxes_of(self, pattern: Pattern, apgcode: str, budget: Budget) -> list[list[str]]:
        boxes = [found.bounds for found in self._within(pattern, None, budget) if found.apgcode == apgcode]
        if not boxes:
            raise ArgumentError("in this generation that object cannot be told from its neighbours; step on a little")
        return list(map(texts, boxes[:_MOST_HIGHLIGHTED]))

    def _within(self, pattern: Pattern, window: Box | None, budget: Budget) -> "list[PlacedObject[Pattern]]":
        last = self._last
        if not (last and last[0] is pattern and last[1] == window):
            part = pattern.crop(window) if window else pattern
            last = self._last = pattern, window, list(part.objects(progress=budget.report))
        return last[2]
