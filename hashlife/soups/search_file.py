"""The file that a search keeps: JSON, written whole or not at all. `docs/soups.md` describes it."""

import json
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from hashlife.analysis.report.census import most_common_first
from hashlife.api.analyses import census
from hashlife.api.loading import parse
from hashlife.errors import FileError, FormatError, about_file
from hashlife.rule import Rule
from hashlife.rules.symmetry import OFFSETS, symmetries
from hashlife.runtime.atomic import check_writable, replacing
from hashlife.soups.config import Config
from hashlife.soups.totals import Totals

FORMAT, VERSION = "hashlife soup search", 1
_PROOFS = 2
"""It goes up whenever the general analysis has more to say of a soup."""
_MOST_BYTES = 1 << 30


def save(path: Path, config: Config, totals: Totals, is_finished: bool) -> None:
    facts = {
        "format": FORMAT,
        "version": VERSION,
        "proofs": _PROOFS,
        "finished": is_finished,
        **asdict(config),
        "soups": totals.soups,
    }
    facts |= {
        "census": most_common_first(totals.census),
        "samples": dict(sorted(totals.samples.items())),
        "growing": totals.growing,
        "undecided": totals.undecided,
        "lifespans": totals.longest,
        "contenders": totals.contenders.tolist(),
    }
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in facts.items())
    with about_file(path), replacing(path) as file:
        file.write(("{\n" + ",\n".join(lines) + "\n}\n").encode())


def resume(path: Path, config: Config, soups: int) -> tuple[Totals, bool]:
    """What the file holds of this search, and whether its proofs are today's.

    Anything else in it is refused, so that it is not overwritten.
    """
    with about_file(path):
        check_writable(path)
        if not path.is_file() or not path.stat().st_size:
            return Totals(), True
        facts = _read(path)
        for key, wanted in asdict(config).items():
            if facts.get(key) != wanted:
                raise FileError(f"this is a search with {key} {facts.get(key)!r}, not {wanted!r}; name another file")
        try:
            totals = _recounted(_totals(facts), Rule.parse(config.rule))
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
            raise FormatError("this search's findings are damaged") from None
        if totals.soups > soups:
            raise FileError(f"this search already has {totals.soups:,} soups; ask for at least as many")
        return totals, facts.get("proofs") == _PROOFS


def _recounted(totals: Totals, rule: Rule) -> Totals:
    """In a hexagonal rule, a file may hold one object under several codes."""
    if symmetries(rule.life_like.table)[0] == OFFSETS:
        return totals
    merged = replace(totals, census=Counter(), samples={})
    for code, times in totals.census.items():
        codes = None if code.startswith("ov_") else census(parse(code, rule=rule)).census
        merged.count(codes or {code: 1}, times, totals.samples[code])
    return merged


def _read(path: Path) -> dict[str, Any]:
    try:
        facts = json.loads(path.read_bytes()) if path.stat().st_size < _MOST_BYTES else None
    except (ValueError, RecursionError):
        facts = None
    if not isinstance(facts, dict) or facts.get("format") != FORMAT:
        raise FormatError("this is not a soup search, or is cut short; it is left as it is")
    if facts.get("version") != VERSION:
        raise FormatError(f"this search has format version {facts.get('version')!r:.20}, which needs a later hashlife")
    return facts


def _totals(facts: dict[str, Any]) -> Totals:
    def count(value: object) -> int:
        if type(value) is not int or value < 0:
            raise ValueError
        return value

    return Totals(
        count(facts["soups"]),
        Counter({code: count(times) for code, times in facts["census"].items()}),
        {code: list(map(count, facts["samples"][code])) for code in facts["census"]},
        [(count(number), bool(proved), str(reason)) for number, proved, reason in facts["growing"]],
        [(count(number), str(reason)) for number, reason in facts["undecided"]],
        [(count(number), count(lifespan)) for number, lifespan in facts["lifespans"]],
        np.array([(count(number), count(age)) for number, age in facts["contenders"]], np.int64).reshape(-1, 2),
    )
