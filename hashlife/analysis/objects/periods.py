"""Periods of trees, however long: by baby steps and giant steps, and then by dividing out primes."""

from collections.abc import Callable, Hashable
from math import isqrt

import numpy as np

from hashlife.analysis.context import Context
from hashlife.geometry import compare
from hashlife.runtime import costs
from hashlife.runtime.budget import Budget, OutOfBudgetError
from hashlife_rle.tree import measure
from hashlife_rle.tree.box import NO_BOX
from hashlife_rle.tree.quadtree import Quadtree

_LARGEST_TRIAL_DIVISOR = 1 << 26

Signer = Callable[[Quadtree, int], Hashable | None]
"""Given a state and its time: a value equal for states that count as the same, or None to give up."""


def signature(context: Context, tree: Quadtree) -> tuple[int, int, int]:
    """Width, height and a hash of the cells. Where the grid is endless, their position is left out."""
    x, y, width, height = measure.bounds(tree) or NO_BOX
    context.budget.spend(costs.SIGNING_A_TREE.of(tree.nbytes, tree.height))
    grid = context.rule.grid
    placed = tree.shift(0 if grid and grid.width else -x, 0 if grid and grid.height else -y)
    return width, height, compare.fingerprint(placed)


def widest_phase(side: int, horizon: int) -> int:
    """Something that outgrows this is given up as flying apart. A later horizon allows it more room."""
    return 2 * side + 32 + 2 * isqrt(horizon)


def steady_signer(context: Context, tree: Quadtree, horizon: int) -> Signer:
    """Signs states until they grow or shrink far more than a periodic pattern is likely to."""
    widest, population = widest_phase(max(signature(context, tree)[:2]), horizon), measure.population(tree)

    def sign(state: Quadtree, _: int) -> Hashable | None:
        signed, (fewer, more) = signature(context, state), sorted((population, measure.population(state)))
        return (
            signed
            if context.rule.grid or (max(signed[:2]) <= widest and more <= 2 * fewer + widest_phase(500, horizon))
            else None
        )

    return sign


def recurrence(
    context: Context, tree: Quadtree, horizon: int, allowance: Budget, sign: Signer, unit: int = 1
) -> int | None:
    """The time between two states with one signature. Any period P up to `horizon` shows in about 3√P steps.

    Only multiples of `unit` are tried.
    """
    seen = {sign(tree, 0): 0}
    baby, baby_time, giant, giant_time, stride = tree, 0, tree, 0, 4
    while giant_time * unit < horizon and allowance.left:
        if giant_time >= stride * stride:
            stride *= 2
        if baby_time < stride - 1:
            state, time = baby, baby_time = context.advance(baby, unit), baby_time + 1
        else:
            state, time = giant, giant_time = context.advance(giant, stride * unit), giant_time + stride
        signed = sign(state, time * unit)
        if signed is None:
            return None
        if (before := seen.setdefault(signed, time)) != time:
            return abs(time - before) * unit
    return None


def least_period(multiple: int, repeats_after: Callable[[int], object]) -> int:
    """The least divisor of a known period that is a period too."""
    for prime in prime_factors(multiple):
        while multiple % prime == 0 and repeats_after(multiple // prime):
            multiple //= prime
    return multiple


def prime_factors(number: int) -> list[int]:
    primes, first = [], 2
    while first * first <= number:
        if first > _LARGEST_TRIAL_DIVISOR:
            raise OutOfBudgetError("a period is too large to factor")
        trials = np.arange(first, min(4 * first + 64, first + (1 << 18)), dtype=object if number >> 62 else np.int64)
        for divisor in trials[number % trials == 0].tolist():
            primes += [divisor] if number % divisor == 0 else []
            while number % divisor == 0:
                number //= divisor
        first += len(trials)
    return primes + [number] * (number > 1)
