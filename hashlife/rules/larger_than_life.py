"""This module describes Kellie Evans's Larger than Life: birth and survival by the number of live cells within a range.

Errors complete a sentence that begins with the rule.
"""

import re
from dataclasses import dataclass, replace
from math import isqrt

from hashlife.errors import RuleError
from hashlife.rules.transitions import MOST_STATES, Transitions

LONGEST_RANGE = 500
"""Golly has this limit."""
LITERAL = ",literal"
"""After a rule, this turns off what Golly 5 does to B0 and to narrow grids."""

_NUMBER = "[0-9]{1,7}"
_RANGE = f"(?P<range>{_NUMBER})"
_STATES = f"(?P<states>{_NUMBER})"
_LEAST_BIRTH = f"(?P<least_birth>{_NUMBER})"
_MOST_BIRTH = f"(?P<most_birth>{_NUMBER})"
_LEAST_SURVIVAL = f"(?P<least_survival>{_NUMBER})"
_MOST_SURVIVAL = f"(?P<most_survival>{_NUMBER})"
_SHAPE = "(?P<shape>[mnc])"
_SPELLINGS = [
    # Each comes with whether a cell counts itself, where the text does not say.
    (
        rf"r{_RANGE},c{_STATES},m(?P<middle>[01]),s{_LEAST_SURVIVAL}\.\.{_MOST_SURVIVAL},"
        rf"b{_LEAST_BIRTH}\.\.{_MOST_BIRTH},n{_SHAPE}",
        "",
    ),
    (
        rf"r{_RANGE},c{_STATES},s(?:{_LEAST_SURVIVAL}(?:-{_MOST_SURVIVAL})?)?,"
        rf"b{_LEAST_BIRTH}(?:-{_MOST_BIRTH})?(?:,n{_SHAPE})?",
        "0",
    ),
    (f"{_RANGE},{_LEAST_BIRTH},{_MOST_BIRTH},{_LEAST_SURVIVAL},{_MOST_SURVIVAL}", "1"),
    (f"r{_RANGE}b{_LEAST_BIRTH}t{_MOST_BIRTH}s{_LEAST_SURVIVAL}t{_MOST_SURVIVAL}", "1"),
]


@dataclass(frozen=True)
class LargerThanLife(Transitions):
    """Only state 1 counts. With more than two states, a cell that does not survive decays as in Generations.

    Under B0, a rule of two states is shown as in Golly 5: wherever empty space is alive, the cells shown are the dead
    ones. A literal rule, or one of more states, always shows the true cells.
    """

    radius: int = 1
    states: int = 2
    counts_itself: bool = True
    survival: range = range(0)
    birth: range = range(0)
    shape: str = "M"
    """M is Moore's square, N is von Neumann's diamond, and C is a circle."""
    is_literal: bool = False
    parity: int = 0
    """It is 1 at odd generations if empty space blinks, and otherwise 0."""

    @staticmethod
    def parse(text: str) -> "LargerThanLife | None":
        """Read a spelling, or return None if the text is in none of this family's."""
        spelling = text.lower().removesuffix(LITERAL)
        for pattern, middle in _SPELLINGS:
            if match := re.fullmatch(pattern, spelling):
                parts = {name: value for name, value in match.groupdict().items() if value}
                parts.setdefault("middle", middle)
                return _from_parts(parts, is_literal=text.lower().endswith(LITERAL))
        if re.match("r[0-9]+,", spelling):
            raise RuleError(_why_unread(spelling))
        return None

    @property
    def reaches(self) -> list[int]:
        """For each column of the neighbourhood from the middle outwards, return its cells above the middle row."""
        columns = range(self.radius + 1)
        if self.shape == "M":
            return [self.radius for _ in columns]
        if self.shape == "N":
            return [self.radius - x for x in columns]
        # The circle holds the cells that are nearer than the radius and a half.
        return [isqrt(self.radius**2 + self.radius - x**2) for x in columns]

    @property
    def size(self) -> int:
        """Return the number of cells in the neighbourhood, with the middle."""
        middle, *one_side = (2 * reach + 1 for reach in self.reaches)
        return middle + 2 * sum(one_side)

    @property
    def least_side(self) -> int:
        """Return the least width and height of a grid. Golly 5 widens a smaller one, which changes the pattern."""
        return 1 if self.is_literal else 2 * self.radius

    @property
    def hides_background(self) -> bool:
        """Say whether the rule has B0, and is shown so that empty space stays empty."""
        return 0 in self.birth and self.states == 2 and not self.is_literal

    @property
    def fills_empty_space(self) -> bool:
        return 0 in self.birth and not self.hides_background

    @property
    def alternates(self) -> bool:
        """Say whether the hidden background blinks. It stays alive instead if a cell amid live cells survives."""
        return self.hides_background and self.size - 1 not in self.survival

    def is_inverted(self, generations: int) -> bool:
        """Say whether the cells shown, so many generations on, are the dead ones."""
        return (self.parity + generations) % 2 == 1 if self.alternates else self.hides_background

    def at(self, generation: int) -> "LargerThanLife":
        if generation % 2 == 0 or not self.alternates:
            return self
        return replace(self, parity=1 - self.parity)

    def __str__(self) -> str:
        start = f"R{self.radius},C{self.states if self.states > 2 else 0}"
        end = LITERAL if self.is_literal else ""
        # Golly 3.3 refuses this spelling. It would take the other one, and misread a hidden background.
        if self.hides_background or not self.survival:
            shape = "" if self.shape == "M" else f",N{self.shape}"
            return f"{start},S{_with_hyphen(self.survival)},B{_with_hyphen(self.birth)}{shape}{end}"
        counts = f"S{self.survival[0]}..{self.survival[-1]},B{self.birth[0]}..{self.birth[-1]}"
        return f"{start},M{self.counts_itself:d},{counts},N{self.shape}{end}"


def _from_parts(parts: dict[str, str], is_literal: bool) -> LargerThanLife:
    """Make a rule from the named parts of a spelling, and check it."""
    rule = LargerThanLife(
        radius=int(parts["range"]),
        states=max(int(parts.get("states", 2)), 2),
        counts_itself=parts["middle"] == "1",
        survival=_counts(parts.get("least_survival"), parts.get("most_survival")),
        birth=_counts(parts["least_birth"], parts.get("most_birth")),
        shape=parts.get("shape", "m").upper(),
        is_literal=is_literal,
    )
    if not 1 <= rule.radius <= LONGEST_RANGE or rule.states > MOST_STATES:
        raise RuleError(f"must have a range from 1 to {LONGEST_RANGE}, and at most {MOST_STATES} states")
    for counts in (rule.survival, rule.birth):
        if counts.start >= counts.stop > 0 or counts.stop - 1 > rule.size:
            raise RuleError(f"is impossible: its counts must rise, and end by {rule.size}")
    return _without_middle(rule) if rule.hides_background else rule


def _counts(least: str | None, most: str | None) -> range:
    return range(int(least), int(most or least) + 1) if least else range(0)


def _without_middle(rule: LargerThanLife) -> LargerThanLife:
    """Return the same rule with counts of the neighbours alone. Under B0, Golly 5 runs only such counts rightly."""
    own = 1 if rule.counts_itself else 0
    survival = range(max(rule.survival.start - own, 0), min(rule.survival.stop - own, rule.size))
    return replace(rule, counts_itself=False, survival=survival, birth=rule.birth[: rule.size])


def _with_hyphen(counts: range) -> str:
    if len(counts) > 1:
        return f"{counts[0]}-{counts[-1]}"
    return str(counts[0]) if counts else ""


def _why_unread(spelling: str) -> str:
    """Say why a text that begins like a rule of this family is refused."""
    if shape := re.search(",(n[^mnc,])", spelling):
        return f"is not supported: the neighbourhood must be NM, NN or NC, and not {shape[1].upper()}"
    if re.fullmatch("r[0-9]+,c[0-9]+,s[-0-9,]*,b[-0-9,]*(?:,n[mnc])?", spelling):
        return "is not supported: S and B each take one range of counts here, as in R2,C0,S3-5,B4"
    return "is no Larger than Life rule that we run; write one like R5,C0,M1,S34..58,B34..45,NM"
