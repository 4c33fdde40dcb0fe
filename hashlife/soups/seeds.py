"""The user's own patterns, which a search runs in the place of random soups."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hashlife.api.loading import load, parse
from hashlife.errors import ArgumentError, HashlifeError, RuleError, about_file
from hashlife.io import collections
from hashlife.io.save import PathLike, as_path
from hashlife.pattern import Pattern, two_state
from hashlife.rule import Rule
from hashlife.soups.kernel.bodies import read_bodies
from hashlife.soups.kernel.soup_runner import SOUP_SIDE, columns_of


class Seed(NamedTuple):
    id: int | str
    source: Any
    """A line of text, an array, or whatever `load` takes."""
    is_line: bool = False

    def pattern(self, rule: Rule | str | None) -> Pattern:
        if isinstance(self.source, np.ndarray):
            return Pattern.from_array(self.source, rule=rule or "Life")
        return parse(self.source, rule=rule) if self.is_line else load(self.source, rule=rule)


def seeds_of(source: PathLike | IO[bytes] | Iterable[Any]) -> Iterator[Seed]:
    if isinstance(source, str | os.PathLike):
        return _in_path(os.fspath(source))
    if hasattr(source, "read"):
        return _in_lines(getattr(source, "buffer", source))  # type: ignore[arg-type]
    if not isinstance(source, Iterable) or isinstance(source, Pattern | bytes):
        raise ArgumentError("a search takes many patterns: a file of them, a folder, or anything that yields them")
    return (Seed(index, each) for index, each in enumerate(source))


def _in_path(name: str) -> Iterator[Seed]:
    if os.path.isdir(path := as_path(name)) or collections.members(name):
        for item in collections.items(name):
            yield Seed(
                item.name if item.line else os.path.relpath(item.name, path), item.text or item.source, bool(item.line)
            )
    else:
        with about_file(name), open(path, "rb") as file:
            yield from _in_lines(file)


def _in_lines(stream: IO[bytes]) -> Iterator[Seed]:
    return (Seed(item.line or 0, item.text, True) for item in collections.listed(stream))


@dataclass
class ReadSeeds:
    words: NDArray[np.uint32]
    fits: NDArray[np.bool_]
    errors: dict[int, str]
    """By place. The others that do not fit the fast path are too large for it."""

    @staticmethod
    def of(seeds: list[Seed], rule: Rule, overrides: bool) -> "ReadSeeds":
        """Unless the rule `overrides` a pattern's own, the two must agree."""
        lines = [seed.source if isinstance(seed.source, str) and "\n" not in seed.source else "" for seed in seeds]
        found = ReadSeeds(*read_bodies(lines), {})
        for place in np.flatnonzero(~found.fits).tolist():
            try:
                cells = _cells(seeds[place], rule, overrides)
            except HashlifeError as error:
                found.errors[place] = str(error).removeprefix("line 1: " * seeds[place].is_line)
                continue
            if cells is not None:
                found.words[place], found.fits[place] = columns_of(cells[None])[0], True
        return found


def _cells(seed: Seed, rule: Rule, overrides: bool) -> NDArray[Any] | None:
    cells = seed.source
    if (
        isinstance(cells, np.ndarray)
        and cells.ndim == 2
        and cells.dtype.kind in "biu"
        and max(cells.shape) <= SOUP_SIDE
    ):
        return cells.astype(bool)
    pattern = two_state(seed.pattern(rule if overrides or isinstance(cells, np.ndarray) else None), "a search")
    if pattern.rule != rule:
        raise RuleError(f"its rule is {pattern.rule}, and that of the search is {rule}")
    return None if pattern.bounds and pattern.bounds.longer_side > SOUP_SIDE else pattern.to_array()
