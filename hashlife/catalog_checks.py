"""Check what the catalog claims of its patterns, by working it out again."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from hashlife.api.analyses import classify, lifespan
from hashlife.io.records import rule_of
from hashlife.pattern import Pattern, from_record
from hashlife.predecessors.parents import predecessor
from hashlife.runtime.limits import memory_cap
from hashlife_catalog import Entry

_KINDS_TO_CLASSIFY = ("still life", "oscillator", "spaceship", "gun", "puffer", "rake")


def false_claims(entry: Entry) -> Iterator[str]:
    pattern = from_record(record := entry.read(memory_cap()), rule_of(record))
    classified, settled = cache(lambda: classify(pattern)), cache(lambda: lifespan(pattern))
    checks: dict[str, Callable[[Any], object]] = {
        "kind": lambda _: classified().kind,
        "period": lambda _: classified().period,
        "displacement": lambda _: list(classified().displacement or ()),
        "apgcode": lambda _: classified().apgcode,
        "lifespan": lambda _: settled().lifespan,
        "final_population": lambda _: settled().final_population,
        "orphan": lambda _: predecessor(pattern, box=pattern.bounds).verdict == "garden-of-eden",
        "states_at": lambda claim: _states_at(pattern, claim["generation"]),
        "population_at": lambda claim: [claim[0], pattern.advance(claim[0]).population],
    }
    claims = dict(entry.claims) | ({"kind": entry.kind} if entry.kind in _KINDS_TO_CLASSIFY else {})
    for key, claimed in claims.items():
        if (found := checks[key](claimed)) != claimed:
            yield f"{key} is {found}, not {claimed}"


def _states_at(pattern: Pattern, generation: int) -> dict[str, int]:
    return {"generation": generation} | {
        str(state): count for state, count in pattern.advance(generation).states.items()
    }
