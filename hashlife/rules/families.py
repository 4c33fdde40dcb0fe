"""Tell a rule's family from its spelling. Errors complete a sentence that begins with the rule."""

import re

from hashlife.errors import RuleError
from hashlife.rules import notation
from hashlife.rules.generations import Generations
from hashlife.rules.larger_than_life import LargerThanLife
from hashlife.rules.life_like import BirthOnZero, LifeLike
from hashlife.rules.marked import Marked
from hashlife.rules.names import RULES_BY_KEY, key_of
from hashlife.rules.transitions import Transitions

_STATES = "(?P<states>[0-9]{1,9})"
_GENERATIONS = [
    rf"(?P<base>map.*|[^/]*/[^/]*)/[cg]?{_STATES}(?P<suffix>[vh]?)",
    rf"[cg]{_STATES}/?(?P<base>[bs].*)(?P<suffix>)",
    rf"(?P<base>[bs][^/]*)(?:/[cg]|g|(?-i:C)){_STATES}(?P<suffix>[vh]?)",
]


def parse(text: str) -> Transitions | None:
    """None if it is no spelling, and may be the name of a table."""
    text = RULES_BY_KEY.get(key_of(text), text)
    # In b2s3C4, the capital tells the number of states from a letter of an isotropic rule.
    if (
        not re.fullmatch("[^/A-Z]*[BS]?[^/A-Z]*S?[^/A-Z]*C[0-9]+[VH]?", text)
        and (table := notation.parse(text)) is not None
    ):
        return BirthOnZero(table) if table & 1 else LifeLike(table)
    if marked := re.fullmatch("(.+)(History|Super)", text, re.IGNORECASE):
        base = parse(marked[1])
        if base and not isinstance(base, LifeLike):
            raise RuleError(f"is impossible: only a two-state rule on 3x3 cells, without B0, has a {marked[2]} form")
        return base and Marked(base, marked[2].title())  # type: ignore[arg-type]
    if wolfram := re.fullmatch("[Ww]([0-9]{1,9})", text):
        if int(wolfram[1]) % 2 or int(wolfram[1]) > 254:
            raise RuleError("must have an even number up to 254")
        return LifeLike.wolfram(int(wolfram[1]))
    return LargerThanLife.parse(text) or _generations(text)


def _generations(text: str) -> Transitions | None:
    for spelling in _GENERATIONS:
        parts = re.fullmatch(spelling, text, re.IGNORECASE)
        if parts and (table := notation.parse(parts["base"] + parts["suffix"])) is not None:
            if not 2 <= (states := int(parts["states"])) <= 256:
                raise RuleError("must have from 2 to 256 states")
            if table & 1 and states > 2:
                raise RuleError("has B0, which a Generations rule cannot have")
            return Generations(LifeLike(table), states) if states > 2 else parse(parts["base"] + parts["suffix"])
    return None
