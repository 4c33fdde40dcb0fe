"""Make random rules of every family, each with its definition for the naive stepper in `oracle.py`.

Each function named after a family takes a seed and returns a `Case`. The seed also cycles through the family's options,
so that the first few seeds cover them all.
"""

import random
import re
from collections import namedtuple
from functools import cache
from itertools import permutations

import hashlife as hl
from oracle import AROUND
from strategies import spelling

Case = namedtuple("Case", ["rule", "states", "next_state", "around"])
"""`next_state` gets a cell's state and the states at the offsets `around`. A table's `rule` is the text of its file."""

RINGS = {
    "Moore": [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)],
    "vonNeumann": [(0, -1), (1, 0), (0, 1), (-1, 0)],
    "hexagonal": [(0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)],
    "oneDimensional": [(-1, 0), (1, 0)],
}
"""These are the neighbours in the order of a table's lines."""
SYMMETRIES = [
    *(("Moore", name) for name in ("rotate4", "rotate8", "rotate4reflect", "rotate8reflect", "reflect_horizontal")),
    *(("vonNeumann", name) for name in ("rotate4", "rotate4reflect", "reflect_horizontal")),
    *(("hexagonal", name) for name in ("rotate2", "rotate3", "rotate6", "rotate6reflect")),
    ("oneDimensional", "reflect"),
    *((shape, name) for shape in RINGS for name in ("none", "permute")),
]
WALL = 6


def pattern_of(case, cells, grid=""):
    """Return a pattern under the case's rule. A grid is given with its colon."""
    if case.rule.startswith("@RULE"):
        rule = hl.parse(f"x = 0, y = 0, rule = Random{grid}\n!\n{case.rule}").rule
    elif grid and case.rule.startswith("R"):  # The grid may be narrower than the neighbourhood.
        rule = f"{case.rule},literal{grid}"
    else:
        rule = case.rule + grid
    return hl.Pattern.from_cells(cells, rule)


def soup_of(case, seed, width, height, corner=(0, 0)):
    """Return random cells with their states. They favour state 1 and the states that a random table reacts to."""
    chance = random.Random(seed)
    favourites = [1, 1]
    if live := re.search(r"var live=\{(.*)\}", case.rule):
        favourites += map(int, live[1].split(","))
    cells = {}
    for x in range(width):
        for y in range(height):
            if chance.random() < 0.55:
                cells[corner[0] + x, corner[1] + y] = chance.choice([*favourites, chance.randrange(1, case.states)])
    return cells


def _random_counts(chance, most=8):
    """Return counts for birth and survival. With B3 and without B1, a soup neither dies at once nor only explodes."""
    birth = {count for count in range(2, most + 1) if chance.random() < 0.4} | {3}
    survival = {count for count in range(most + 1) if chance.random() < 0.4}
    return birth, survival


def _decayed(state, is_born, survives, states):
    """Return the next state where cells that do not survive pass through all the higher states."""
    if state == 0:
        return 1 if is_born else 0
    if state == 1 and survives:
        return 1
    return (state + 1) % states


def generations(seed):
    suffix, around = [("", AROUND), ("H", RINGS["hexagonal"]), ("V", RINGS["vonNeumann"])][seed % 3]
    birth, survival = _random_counts(random.Random(seed), len(around))
    states = [3, 4, 5, 17, 256][seed % 5]

    def next_state(state, others):
        count = others.count(1)
        return _decayed(state, count in birth, count in survival, states)

    return Case(f"{spelling(birth, survival)}{suffix}/C{states}", states, next_state, around)


def wolfram(seed):
    number = 2 * random.Random(seed).randrange(128)

    def next_state(state, above):
        north_west, north, north_east = above
        return state or (number >> (4 * north_west + 2 * north + north_east)) & 1

    return Case(f"W{number}", 2, next_state, AROUND[:3])


_LIVE_MARKS = set(range(1, 26, 2))
_LEFT_BY_DEATH = {1: 2, 3: 4, 5: 4, 7: 8, 9: 10, 11: 12}
_REACTIONS = {
    16: (_LIVE_MARKS | {14}, 14),
    18: ({22}, 22),
    20: ({18}, 18),
    22: ({20}, 20),
    24: (_LIVE_MARKS | {14, 18}, 18),
}
"""For a label of the Super form, this gives the neighbours that change it, and what it becomes."""


def _born_of(parents):
    """Return the state of a cell that is born in a Super form, from the set of its parents' states."""
    for state in parents:
        if state >= 9 and parents <= {state, 3 if state >= 13 else 7}:
            return state
    return 1 if parents & {1, 3, 5, 9, 11} else 13


def marked(seed):
    birth, survival = _random_counts(random.Random(seed)) if seed > 1 else ({3}, {2, 3})
    form, states = [("History", 7), ("Super", 26)][seed % 2]

    def next_state(state, others):
        count = sum(other % 2 for other in others)
        if state == WALL:
            return WALL
        if WALL in others and (state in (7, 8) or state >= 13):
            return 0
        if state % 2:
            survives = count in survival and WALL not in others
            return state if survives else _LEFT_BY_DEATH.get(state, 0)
        if count in birth:
            return {4: 3, 8: 7}.get(state) or _born_of(_LIVE_MARKS & set(others))
        if state == 14:
            return 0
        causes, result = _REACTIONS.get(state, (set(), state))
        return result if causes & set(others) else state

    return Case(spelling(birth, survival) + form, states, next_state, AROUND)


_DISTANCES = {
    "M": lambda x, y: max(abs(x), abs(y)),
    "N": lambda x, y: abs(x) + abs(y),
    "C": lambda x, y: abs(complex(x, y)),
}


def larger_than_life(seed):
    chance = random.Random(seed)
    radius = [1, 2, 3, 5, 9][seed % 5]
    shape = "MNC"[seed % 3]
    middle = seed % 2
    states = chance.choice([2, 2, 3, 200])
    span = range(-radius, radius + 1)
    around = [(x, y) for x in span for y in span if _DISTANCES[shape](x, y) < radius + 0.5]
    if not middle:
        around.remove((0, 0))

    def random_range():
        """Return counts from about a fifth of the cells to nearly half, which keep a soup alive."""
        least = 1 + len(around) // chance.randint(4, 6)
        most = 1 + len(around) // chance.randint(2, 3)
        return range(least, most + 1)

    birth = random_range()
    survival = random_range()

    def next_state(state, others):
        count = others.count(1)
        return _decayed(state, count in birth, count in survival, states)

    rule = f"R{radius},C{states},M{middle},S{survival[0]}..{survival[-1]},B{birth[0]}..{birth[-1]},N{shape}"
    return Case(rule, states, next_state, around)


def table(seed):
    """Lines have states, sets, and variables that stand twice. Empty space stays empty."""
    chance = random.Random(seed)
    shape, symmetry = SYMMETRIES[seed % len(SYMMETRIES)]
    states = chance.choice([2, 3, 4, 6, 40])
    cells = len(RINGS[shape]) + 1
    live = chance.sample(range(1, states), min(states - 1, 4))
    variables = {f"any{place}": list(range(states)) for place in range(cells)} | {"live": live, "twice": [0, *live]}
    lines = [_random_line(chance, cells, live) for _ in range(12)]

    text = ["@RULE Random", "@TABLE", f"n_states:{states}", f"neighborhood:{shape}", f"symmetries:{symmetry}"]
    text += [f"var {name}={{{','.join(map(str, values))}}}" for name, values in variables.items()]
    text += [",".join(line) for line in lines]

    @cache
    def first_match(state, others):
        """Golly goes through a variable's values in order, and only then through the symmetries."""
        for line in lines:
            if results := set(_results(line, state, others, variables, shape, symmetry)):
                values_in_order = variables.get(line[-1], list(results))
                return min(results, key=values_in_order.index)
        return state

    return Case("\n".join(text), states, lambda state, others: first_match(state, tuple(others)), RINGS[shape])


def _random_line(chance, cells, live):
    """Return the words of a transition in which two or three cells matter, and one of those is not empty."""
    words = [f"any{place}" for place in range(cells)]
    places = chance.sample(range(cells), 3)
    conditions = chance.choice([["live", "0", "0"], [str(live[0]), "twice", "twice"], ["live", "live"]])
    for place, condition in zip(places, conditions, strict=False):
        words[place] = condition
    result = chance.choice([words[places[0]], words[places[1]], "0", str(chance.choice(live))])
    return [*words, result]


def _results(line, state, others, variables, shape, symmetry):
    """Yield the result of each way in which a line matches a cell and its neighbours."""
    centre, *ring, result = line
    places = [place for place, word in enumerate(ring) if not word.startswith("any")]
    words = [centre, *(ring[place] for place in places)]
    for moved_places in _images(places, shape, symmetry):
        found = [state, *(others[place] for place in moved_places)]
        value_of = dict(zip(words, found, strict=True))
        is_allowed = all(value in (variables.get(word) or [int(word)]) for word, value in value_of.items())
        is_consistent = [value_of[word] for word in words] == found
        if is_allowed and is_consistent:
            yield value_of[result] if result in variables else int(result)


def _images(places, shape, symmetry):
    """Return where those places of the ring go under each of a symmetry's arrangements."""
    ring = RINGS[shape]
    if symmetry == "permute":
        return permutations(range(len(ring)), len(places))
    turns = int(symmetry.removeprefix("rotate")[0]) if symmetry.startswith("rotate") else 1
    shifts = range(0, len(ring), len(ring) // turns)
    images = [[(place + shift) % len(ring) for place in places] for shift in shifts]
    if "reflect" in symmetry:
        mirrored = [ring.index((y - x, y) if shape == "hexagonal" else (-x, y)) for x, y in ring]
        images += [[mirrored[place] for place in image] for image in images]
    return images


_TREE_ORDER = [(-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1), (-1, 0), (1, 0), (0, 1)]
_NODES_PER_LEVEL = 9


def tree(seed):
    """Each level has the same number of random nodes, except for the root's. Empty space stays empty."""
    chance = random.Random(seed)
    around = _TREE_ORDER[4:] if seed % 2 else _TREE_ORDER
    states = chance.choice([2, 3, 7, 256])
    root_level = len(around) + 1
    nodes = []
    lines = []
    for level in range(1, root_level + 1):
        below = range(states) if level == 1 else range(len(nodes) - _NODES_PER_LEVEL, len(nodes))
        for number in range(1 if level == root_level else _NODES_PER_LEVEL):
            entries = [chance.choice(below) for _ in range(states)]
            if number == 0:  # The first node of each level is the one that empty cells lead to.
                entries[0] = below[0]
            nodes.append(entries)
            lines.append(" ".join(map(str, [level, *entries])))

    def next_state(state, others):
        found = len(nodes) - 1
        for cell in [*others, state]:
            found = nodes[found][cell]
        return found

    head = ["@RULE Random", "@TREE", f"num_states={states}", f"num_neighbors={len(around)}", f"num_nodes={len(nodes)}"]
    return Case("\n".join(head + lines), states, next_state, around)


_SEEDS = {generations: 6, wolfram: 2, marked: 4, larger_than_life: 10, table: len(SYMMETRIES), tree: 4}
CASES = [(family, seed) for family, count in _SEEDS.items() for seed in range(count)]
