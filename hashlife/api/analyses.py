"""The questions that users ask. They share one search, and differ in what they report."""

from hashlife.analysis.context import Context
from hashlife.analysis.findings import Findings
from hashlife.analysis.report.results import Census, Classification, Lifespan
from hashlife.analysis.statistics import Statistics, statistics
from hashlife.api.loading import Source, load
from hashlife.pattern import tree_of, two_state, unmarked
from hashlife.runtime.budget import Progress
from hashlife.runtime.quantities import Count, count_of

__all__ = [
    "Census",
    "Classification",
    "Lifespan",
    "Statistics",
    "census",
    "classify",
    "findings_of",
    "lifespan",
    "stats",
]


def lifespan(pattern: Source, *, limit: Count | None = None, progress: Progress | None = None) -> Lifespan:
    """The first generation from which the pattern is just still lifes, oscillators and ships that never meet.

    At most `limit` unsettled generations are examined. By default that is ten million, or fewer if
    they take more than about half a minute's work.
    """
    return findings_of(two_state(load(pattern), "a lifespan"), limit, progress).lifespan()


def census(pattern: Source, *, limit: Count | None = None, progress: Progress | None = None) -> Census:
    """Count the objects that the pattern ends as."""
    found = lifespan(two_state(load(pattern), "a census"), limit=limit, progress=progress)
    if found.verdict == "settles" and found.census is None:
        return Census("undecided", False, "its ash leans on the grid's edges, or wraps round it", None, {})
    return Census(found.verdict, found.proved, found.reason, found.census, found.names)


def classify(pattern: Source, *, limit: Count | None = None, progress: Progress | None = None) -> Classification:
    """Tell a still life, oscillator, spaceship or gun, or else what the pattern's fate is."""
    return findings_of(pattern, limit, progress).classification()


def stats(pattern: Source, *, limit: Count | None = None, progress: Progress | None = None) -> Statistics:
    """Period, mod, heat, volatility and rule range; or a methuselah's first, peak and final population."""
    return statistics(findings_of(two_state(load(pattern), "stats"), limit, progress))


def findings_of(source: Source, limit: Count | None, progress: Progress | None) -> Findings:
    pattern = unmarked(load(source))
    return Findings(
        Context(
            tree_of(pattern),
            pattern.rule.at(pattern.generation),
            None if limit is None else count_of(limit, "a limit"),
            progress,
        )
    )
