"""What a search reports. Attributes are named like the keys that `--json` prints."""

from dataclasses import dataclass

from hashlife.analysis.report.census import most_common_first
from hashlife.analysis.report.naming import names_of
from hashlife.io.load import soup
from hashlife.pattern import Pattern
from hashlife.soups.config import Config
from hashlife.soups.totals import Totals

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
    def of(config: Config, totals: Totals) -> "SoupSearch":
        census, rarest = most_common_first(totals.census), max(totals.soups // SOUPS_PER_RARITY, 1)
        return SoupSearch(
            totals.soups,
            config.seed,
            config.rule,
            config.symmetry,
            census,
            names_of(census),
            {code: tuple(map(config.id_of, totals.samples[code])) for code in census if census[code] <= rarest},
            tuple(LongLived(config.id_of(number), lifespan) for number, lifespan in totals.longest),
            tuple(Unsettled(config.id_of(number), proved, why) for number, proved, why in sorted(totals.growing)),
            tuple(Unsettled(config.id_of(number), False, reason) for number, reason in sorted(totals.undecided)),
        )
