"""Tell a rule's family from its spelling. Errors complete a sentence that begins with the rule."""

import re
from functools import lru_cache

from hashlife.errors import RuleError
from hashlife.rules import notation
from hashlife.rules.generations import Generations
from hashlife.rules.larger_than_life import LargerThanLife
from hashlife.rules.life_like import BirthOnZero, LifeLike
from hashlife.rules.marked import Marked
from hashlife.rules.names import RULES_BY_KEY, key_of
from hashlife.rules.transitions import MOST_STATES, Transitions

_STATES = "(?P<states>[0-9]{1,9})"
_GENERATIONS = [
    rf"(?P<base>map.*|[^/]*/[^/]*)/[cg]?{_STATES}(?P<suffix>[vh]?)",  # 345/2/4, B2/S345/C4
    rf"[cg]{_STATES}/?(?P<base>[bs].*)(?P<suffix>)",  # g4b2s345
    rf"(?P<base>[bs][^/]*)(?:/[cg]|g|(?-i:C)){_STATES}(?P<suffix>[vh]?)",  # B2S345C4
]
_STATES_AFTER_CAPITAL_C = "[^/A-Z]*[BS]?[^/A-Z]*S?[^/A-Z]*C[0-9]+[VH]?"
"""In b2s3C4, only the capital tells the number of states from the letter c of an isotropic rule."""
_WITH_FORM = "(?i)(?P<base>.+)(?P<form>History|Super|Investigator)"


@lru_cache(maxsize=256)
def parse(text: str) -> Transitions | None:
    """Read a spelling. Return None if the text is none, so that it may be a nickname or the name of a table.

    `Life` counts as a spelling. It is the default rule, whose meaning no file in a folder may change.
    """
    text = _with_life_spelled_out(text)
    if not re.fullmatch(_STATES_AFTER_CAPITAL_C, text) and (spelled := notation.parse(text)):
        return _two_states(spelled.table)
    if with_form := re.fullmatch(_WITH_FORM, text):
        return _marked(with_form["base"], with_form["form"].title())
    if wolfram := re.fullmatch("[Ww]([0-9]{1,9})", text):
        return LifeLike.wolfram(int(wolfram[1]))
    return LargerThanLife.parse(text) or _generations(text)


def parse_with_nicknames(text: str) -> Transitions | None:
    """Read a spelling, a nickname such as `HighLife`, or a nickname with a form, such as `HighLifeHistory`."""
    with_form = re.fullmatch(_WITH_FORM, text)
    base = with_form["base"] if with_form else text
    return parse(RULES_BY_KEY.get(key_of(base), base) + text.removeprefix(base))


def _with_life_spelled_out(text: str) -> str:
    """Golly also takes `LifeH` and `LifeV`, which are Life's counts on the smaller neighbourhoods."""
    life = re.fullmatch("life([hv]?)", text, re.IGNORECASE)
    return f"B3/S23{life[1]}" if life else text


def _two_states(table: int) -> Transitions:
    return BirthOnZero(table) if notation.has_birth_on_zero(table) else LifeLike(table)


def _marked(base_text: str, form: str) -> Transitions | None:
    """Read the History or Super form of a rule."""
    base = parse(base_text)
    if form == "Investigator" and (
        base or base_text.lower() == "state"
    ):  # StateInvestigator is Life's, by its old name.
        raise RuleError("is not supported: the Investigator forms run only from a rule file of that name")
    if not base:
        return None
    if not isinstance(base, LifeLike):
        raise RuleError(f"is not supported: the {form} form needs a two-state rule on 3x3 cells, without B0")
    spelled = notation.parse(_with_life_spelled_out(base_text), with_more_states=True)
    return Marked(LifeLike(spelled.table), form, spelled.neighbours) if spelled else Marked(base, form)


def _generations(text: str) -> Transitions | None:
    """Read a Generations rule, or return None if the text is in none of its spellings."""
    for spelling in _GENERATIONS:
        parts = re.fullmatch(spelling, text, re.IGNORECASE)
        if not parts or not (spelled := notation.parse(parts["base"] + parts["suffix"], with_more_states=True)):
            continue
        states = int(parts["states"])
        if not 2 <= states <= MOST_STATES:
            raise RuleError(f"must have from 2 to {MOST_STATES} states")
        if states == 2:
            return _two_states(spelled.table)
        if notation.has_birth_on_zero(spelled.table):
            raise RuleError("has B0, which a Generations rule cannot have")
        return Generations(LifeLike(spelled.table), states)
    return None
