"""Make random patterns and two-state rules, from a seed or as strategies for Hypothesis."""

import random

from hypothesis import strategies as st


def soup(seed, width, height, density=0.4):
    """Return a set of random cells in a box whose corner is at (0, 0)."""
    chance = random.Random(seed)
    return {(x, y) for y in range(height) for x in range(width) if chance.random() < density}


def spelling(birth, survival):
    return f"B{''.join(map(str, sorted(birth)))}/S{''.join(map(str, sorted(survival)))}"


def _random_rule(seed):
    chance = random.Random(seed)
    birth = {count for count in range(1, 9) if chance.random() < 0.3}
    survival = {count for count in range(9) if chance.random() < 0.4}
    return birth, survival


# Each rule is compiled once, so they come from a fixed pool.
RULES = [({3}, {2, 3}), ({3, 6}, {2, 3}), ({1}, {0}), ({2}, set()), (set(), set()), (set(range(1, 9)), set(range(9)))]
RULES += [_random_rule(seed) for seed in range(18)]
rules = st.sampled_from(RULES)

near = st.integers(-200, 200)
anywhere = st.one_of(
    near,
    st.integers(-(2**33), 2**33),
    st.integers(-(2**70), 2**70),
    st.sampled_from([2**62, -(2**63)]),
)
"""These coordinates reach past 32 bits and 64, and include the ends of the latter."""


@st.composite
def clumps(draw, places=near, most=3, side=40):
    """Draw a set of cells that is some patches of soup, each with its corner at one of `places`."""
    cells = set()
    for _ in range(draw(st.integers(0, most))):
        x, y = draw(places), draw(places)
        seed = draw(st.integers(0, 2**16))
        width, height = draw(st.integers(1, side)), draw(st.integers(1, side))
        density = draw(st.sampled_from([0.1, 0.4, 1]))
        cells |= {(x + dx, y + dy) for dx, dy in soup(seed, width, height, density)}
    return cells
