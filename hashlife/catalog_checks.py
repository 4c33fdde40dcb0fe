"""Check what the catalog claims of its patterns, by working it out again."""

from collections.abc import Iterator

from hashlife.api.analyses import classify, lifespan
from hashlife.io.records import rule_of
from hashlife.pattern import Pattern, from_record
from hashlife.predecessors.parents import predecessor
from hashlife.runtime.limits import memory_cap
from hashlife_catalog import Entry

_KINDS_TO_CLASSIFY = ("still life", "oscillator", "spaceship", "gun", "puffer", "rake")
"""`classify` knows these kinds, so an entry's kind is a claim too if it is one of them."""


def false_claims(entry: Entry) -> Iterator[str]:
    """Yield a sentence for each of an entry's claims that does not hold."""
    record = entry.read(memory_cap())
    claims: dict[str, object] = dict(entry.claims)
    if entry.kind in _KINDS_TO_CLASSIFY:
        claims["kind"] = entry.kind
    facts = _facts(from_record(record, rule_of(record)), entry)
    for key, claimed in claims.items():
        if facts[key] != claimed:
            yield f"{key} is {facts[key]}, not {claimed}"


def _facts(pattern: Pattern, entry: Entry) -> dict[str, object]:
    """Work out the facts that an entry makes claims about, in the form in which the catalog gives them."""
    claims = entry.claims
    facts: dict[str, object] = {}
    if entry.kind in _KINDS_TO_CLASSIFY or claims.keys() & {"period", "displacement", "apgcode"}:
        classified = classify(pattern)
        facts["kind"] = classified.kind
        facts["period"] = classified.period
        facts["displacement"] = list(classified.displacement or ())
        facts["apgcode"] = classified.apgcode
    if claims.keys() & {"lifespan", "final_population"}:
        settled = lifespan(pattern)
        facts["lifespan"] = settled.lifespan
        facts["final_population"] = settled.final_population
    if "orphan" in claims:
        facts["orphan"] = predecessor(pattern, box=pattern.bounds).verdict == "garden-of-eden"
    if "population_at" in claims:
        generation = claims["population_at"][0]
        facts["population_at"] = [generation, pattern.advance(generation).population]
    if "states_at" in claims:
        generation = claims["states_at"]["generation"]
        counts = {str(state): count for state, count in pattern.advance(generation).states.items()}
        facts["states_at"] = {"generation": generation, **counts}
    return facts
