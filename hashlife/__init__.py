"""A fast, exact engine for Conway's Life and its relatives.

>>> import hashlife as hl
>>> hl.load("acorn").advance(10**30).population
633
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hashlife.analysis.questions import census, classify, lifespan
    from hashlife.analysis.results import Census, Classification, Lifespan
    from hashlife.automata.ant import AntRun, ant
    from hashlife.automata.polygon import PolygonRun, polygon, random_polygons
    from hashlife.automata.polygon_board import Thresholds
    from hashlife.automata.worm import WormRun, worm, worms
    from hashlife.cores import set_thread_limit, thread_limit
    from hashlife.eden.parents import Predecessor, predecessor
    from hashlife.eden.twins import Twins, twins
    from hashlife.errors import (
        ArgumentError,
        FileError,
        FormatError,
        HashlifeError,
        LimitError,
        MemoryCapError,
        RuleError,
        WorkerError,
    )
    from hashlife.memory import memory_cap, set_memory_cap
    from hashlife.meta.building import metafy
    from hashlife.meta.reading import demetafy
    from hashlife.pattern import Pattern
    from hashlife.pictures.draw import draw
    from hashlife.pictures.plot import plot, populations
    from hashlife.rule import Rule
    from hashlife.soups.results import SoupSearch
    from hashlife.soups.search import search_soups
    from hashlife.sources import load, parse, soup

# Names are imported on first use, so that the command line starts quickly.
_HOMES = {
    "analysis.questions": "census classify lifespan",
    "analysis.results": "Census Classification Lifespan",
    "automata.ant": "AntRun ant",
    "automata.polygon": "PolygonRun polygon random_polygons",
    "automata.polygon_board": "Thresholds",
    "automata.worm": "WormRun worm worms",
    "cores": "set_thread_limit thread_limit",
    "eden.parents": "Predecessor predecessor",
    "eden.twins": "Twins twins",
    "meta.building": "metafy",
    "meta.reading": "demetafy",
    "errors": "ArgumentError FileError FormatError HashlifeError LimitError MemoryCapError RuleError WorkerError",
    "memory": "memory_cap set_memory_cap",
    "pattern": "Pattern",
    "pictures.draw": "draw",
    "pictures.plot": "plot populations",
    "rule": "Rule",
    "soups.results": "SoupSearch",
    "soups.search": "search_soups",
    "sources": "load parse soup",
}

__all__ = [
    "AntRun",
    "ArgumentError",
    "Census",
    "Classification",
    "FileError",
    "FormatError",
    "HashlifeError",
    "Lifespan",
    "LimitError",
    "MemoryCapError",
    "Pattern",
    "PolygonRun",
    "Predecessor",
    "Rule",
    "RuleError",
    "SoupSearch",
    "Thresholds",
    "Twins",
    "WorkerError",
    "WormRun",
    "ant",
    "census",
    "classify",
    "demetafy",
    "draw",
    "lifespan",
    "load",
    "memory_cap",
    "metafy",
    "parse",
    "plot",
    "polygon",
    "populations",
    "predecessor",
    "random_polygons",
    "search_soups",
    "set_memory_cap",
    "set_thread_limit",
    "soup",
    "thread_limit",
    "twins",
    "worm",
    "worms",
]


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names.split():
            return globals().setdefault(name, getattr(import_module(f"hashlife.{module}"), name))
    raise AttributeError(f"module 'hashlife' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
