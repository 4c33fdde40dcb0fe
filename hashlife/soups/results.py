"""What a search reports. Attributes are named like the keys that `--json` prints."""

from dataclasses import dataclass

from hashlife.analysis.naming import common_name
from hashlife.analysis.tally import most_common_first
from hashlife.pattern import Pattern
from hashlife.soups.ledger import Ledger
from hashlife.soups.recipe import Recipe
from hashlife.sources import soup

SOUPS_PER_RARITY = 10_000


@dataclass(frozen=True)
class Soup:
    id: str

    @property
    def pattern(self) -> Pattern:
        return soup(self.id)


@dataclass(frozen=True)
class LongLived(Soup):
    lifespan: int


@dataclass(frozen=True)
class Unsettled(Soup):
    proved: bool
    """Whether it is proved to grow for ever."""
    reason: str


@dataclass(frozen=True)
class SoupSearch:
    soups: int
    seed: str
    rule: str
    symmetry: str
    census: dict[str, int]
    """Of the soups that settle, the most common first."""
    names: dict[str, str]
    rare: dict[str, tuple[str, ...]]
    """Objects found only once, or at most once in 10,000 soups, with the first few ids that hold them."""
    longest: tuple[LongLived, ...]
    growing: tuple[Unsettled, ...]
    undecided: tuple[Unsettled, ...]

    @staticmethod
    def of(recipe: Recipe, ledger: Ledger) -> "SoupSearch":
        census, rarest = most_common_first(ledger.census), max(ledger.soups // SOUPS_PER_RARITY, 1)
        return SoupSearch(
            ledger.soups,
            recipe.seed,
            recipe.rule,
            recipe.symmetry,
            census,
            {code: name for code in census if (name := common_name(code))},
            {code: tuple(map(recipe.id_of, ledger.samples[code])) for code in census if census[code] <= rarest},
            tuple(LongLived(recipe.id_of(number), lifespan) for number, lifespan in ledger.longest),
            tuple(Unsettled(recipe.id_of(number), proved, why) for number, proved, why in sorted(ledger.growing)),
            tuple(Unsettled(recipe.id_of(number), False, reason) for number, reason in sorted(ledger.undecided)),
        )
