"""What a search reports. Attributes are named like the keys that `--json` prints."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from hashlife.analysis.report.census import most_common_first
from hashlife.analysis.report.naming import names_of
from hashlife.api.loading import soup
from hashlife.pattern import Pattern
from hashlife.soups.config import Config
from hashlife.soups.totals import Totals

SOUPS_PER_RARITY = 10_000

Id = Any
"""Text for a soup or a file, and a number for a line or a place in a list."""


@dataclass(frozen=True)
class Soup:
    id: Id

    @property
    def pattern(self) -> Pattern:
        make: Callable[[], Pattern] = vars(self).get("_pattern") or partial(soup, self.id)
        return make()


@dataclass(frozen=True)
class LongLived(Soup):
    lifespan: int


@dataclass(frozen=True)
class Unsettled(Soup):
    proved: bool
    """Whether it is proved to grow for ever."""
    reason: str


@dataclass(frozen=True)
class Unread:
    id: Id
    error: str


@dataclass(frozen=True)
class Report:
    rule: str
    census: dict[str, int]
    """Of the soups that settle, the most common first."""
    names: dict[str, str]
    rare: dict[str, tuple[Id, ...]]
    """Objects found only once, or at most once in 10,000 soups, with the first few ids that hold them."""
    longest: tuple[LongLived, ...]
    growing: tuple[Unsettled, ...]
    undecided: tuple[Unsettled, ...]

    def source_of(self, rare_id: Id) -> Any:
        """For an id in `rare`: what `load` takes, or the array that was given."""
        return vars(self)["_sources"][rare_id] if "_sources" in vars(self) else f"soup:{rare_id}"


@dataclass(frozen=True)
class SoupSearch(Report):
    soups: int
    seed: str
    symmetry: str


@dataclass(frozen=True)
class SeedSearch(Report):
    patterns: int
    """Without those in `errors`."""
    errors: tuple[Unread, ...]


def soup_search(config: Config, totals: Totals) -> SoupSearch:
    return SoupSearch(*_findings(config, totals), totals.soups, config.seed, config.symmetry)  # type: ignore[call-arg]


def seed_search(config: Config, totals: Totals) -> SeedSearch:
    errors = tuple(Unread(*error) for error in totals.errors)
    found = SeedSearch(*_findings(config, totals), totals.soups - len(errors), errors)  # type: ignore[call-arg]
    vars(found)["_sources"] = {seed.id: seed.source for seed in totals.seeds.values()}
    return found


def _findings(config: Config, totals: Totals) -> tuple[Any, ...]:
    """The fields of a `Report`."""

    def id_of(number: int) -> Id:
        return totals.seeds[number].id if totals.seeds else config.id_of(number)

    def found(kind: type[Soup], number: int, *facts: object) -> Any:
        one = kind(id_of(number), *facts)
        if totals.seeds:
            vars(one)["_pattern"] = partial(totals.seeds[number].pattern, config.rule)
        return one

    census, rarest = most_common_first(totals.census), max(totals.soups // SOUPS_PER_RARITY, 1)
    rare = {
        code: totals.samples[code]
        for code in sorted(census, key=lambda code: code.startswith("xs"))
        if census[code] <= rarest
    }
    return (
        config.rule,
        census,
        names_of(census),
        {code: tuple(map(id_of, samples)) for code, samples in rare.items()},
        tuple(found(LongLived, *row) for row in totals.longest),
        tuple(found(Unsettled, *row) for row in sorted(totals.growing)),
        tuple(found(Unsettled, number, False, reason) for number, reason in sorted(totals.undecided)),
    )
