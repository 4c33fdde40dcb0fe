"""Random rules of every family, each with its definition for the naive stepper."""

import random
from collections import namedtuple
from functools import cache
from itertools import permutations

import hashlife as hl
from oracle import AROUND
from strategies import spelling

Case = namedtuple("Case", ["rule", "states", "next_state", "around"])
"""A table's `rule` is the text of its file."""

RINGS = {
    "Moore": [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)],
    "vonNeumann": [(0, -1), (1, 0), (0, 1), (-1, 0)],
    "hexagonal": [(0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)],
    "oneDimensional": [(-1, 0), (1, 0)],
}
SYMMETRIES = [
    ("Moore", name) for name in ("rotate4", "rotate8", "rotate4reflect", "rotate8reflect", "reflect_horizontal")
]
SYMMETRIES += [("vonNeumann", name) for name in ("rotate4", "rotate4reflect", "reflect_horizontal")]
SYMMETRIES += [("hexagonal", name) for name in ("rotate2", "rotate3", "rotate6", "rotate6reflect")]
SYMMETRIES += [("oneDimensional", "reflect")] + [(shape, name) for shape in RINGS for name in ("none", "permute")]


def pattern_of(case, cells, grid=""):
    if case.rule.startswith("@RULE"):
        return hl.Pattern.from_cells(cells, hl.parse(f"x = 0, y = 0, rule = Random{grid}\n!\n{case.rule}").rule)
    if grid and case.rule.startswith("R"):  # The grid may be narrower than the neighbourhood.
        return hl.Pattern.from_cells(cells, f"{case.rule},literal{grid}")
    return hl.Pattern.from_cells(cells, case.rule + grid)


def _counts(chance, most=8):
    return {n for n in range(2, most + 1) if chance.random() < 0.4} | {3}, {
        n for n in range(most + 1) if chance.random() < 0.4
    }


def _decayed(state, is_born, survives, states):
    return int(is_born) if state == 0 else 1 if state == 1 and survives else (state + 1) % states


def generations(seed):
    chance = random.Random(seed)
    suffix, around = [("", AROUND), ("H", RINGS["hexagonal"]), ("V", RINGS["vonNeumann"])][seed % 3]
    (birth, survival), states = _counts(chance, len(around)), [3, 4, 5, 17, 256][seed % 5]

    def next_state(state, others):
        return _decayed(state, others.count(1) in birth, others.count(1) in survival, states)

    return Case(f"{spelling(birth, survival)}{suffix}/C{states}", states, next_state, around)


def wolfram(seed):
    number = 2 * random.Random(seed).randrange(128)
    return Case(f"W{number}", 2, lambda state, up: state or number >> (4 * up[0] + 2 * up[1] + up[2]) & 1, AROUND[:3])


def _super_birth(parents):
    for state in parents:
        if state >= 9 and parents <= {state, 3 if state >= 13 else 7}:
            return state
    return 1 if parents & {1, 3, 5, 9, 11} else 13


def marked(seed):
    birth, survival = _counts(random.Random(seed)) if seed > 1 else ({3}, {2, 3})
    form, states = [("History", 7), ("Super", 26)][seed % 2]
    live = set(range(1, 26, 2))
    reactions = {16: (live | {14}, 14), 18: ({22}, 22), 20: ({18}, 18), 22: ({20}, 20), 24: (live | {14, 18}, 18)}

    def next_state(state, others):
        count = sum(other % 2 for other in others)
        if state == 6 or (6 in others and (state in (7, 8) or state >= 13)):
            return 6 * (state == 6)
        if state % 2:
            return (
                state
                if count in survival and 6 not in others
                else {1: 2, 3: 4, 5: 4, 7: 8, 9: 10, 11: 12}.get(state, 0)
            )
        if count in birth:
            return {4: 3, 8: 7}.get(state) or _super_birth(live & set(others))
        causes, result = reactions.get(state, (set(), 0))
        return result if causes & set(others) or state == 14 else state

    return Case(spelling(birth, survival) + form, states, next_state, AROUND)


def larger_than_life(seed):
    chance = random.Random(seed)
    radius, shape, middle, states = [1, 2, 3, 5, 9][seed % 5], "MNC"[seed % 3], seed % 2, chance.choice([2, 2, 3, 200])
    distance = {
        "M": lambda x, y: max(abs(x), abs(y)),
        "N": lambda x, y: abs(x) + abs(y),
        "C": lambda x, y: abs(x + y * 1j),
    }[shape]
    square = range(-radius, radius + 1)
    around = [(x, y) for x in square for y in square if distance(x, y) < radius + 0.5 and (middle or x or y)]
    birth, survival = ((1 + len(around) // chance.randint(4, 6), len(around) // chance.randint(2, 3) + 1) for _ in "BS")

    def next_state(state, others):
        count = others.count(1)
        return _decayed(state, birth[0] <= count <= birth[1], survival[0] <= count <= survival[1], states)

    return Case(
        "R{},C{},M{},S{}..{},B{}..{},N{}".format(radius, states, middle, *survival, *birth, shape),
        states,
        next_state,
        around,
    )


def _orders(shape, symmetry):
    places = list(range(len(RINGS[shape])))
    step = len(places) // int(symmetry[6]) if symmetry.startswith("rotate") else len(places)
    turns = [places[k:] + places[:k] for k in places[::step]]
    mirror = [RINGS[shape].index((-x, y) if shape != "hexagonal" else (y - x, y)) for x, y in RINGS[shape]]
    return turns + [[mirror[k] for k in turn] for turn in turns if "reflect" in symmetry]


def table(seed):
    """Lines have states, sets, and variables that stand twice. In all that a state changes, some cell is not 0."""
    chance, (shape, symmetry) = random.Random(seed), SYMMETRIES[seed % len(SYMMETRIES)]
    states, size = chance.choice([2, 3, 4, 6, 40]), len(RINGS[shape])
    some = chance.sample(range(1, states), min(states - 1, 4))
    sets = {f"any{k}": list(range(states)) for k in range(size + 1)} | {"live": some, "twice": [0, *some]}
    lines = []
    for _ in range(12):
        words = [f"any{k}" for k in range(size + 1)]
        chosen = chance.sample(range(size + 1), 3)
        for k, word in zip(
            chosen,
            chance.choice([["live", "0", "0"], [str(some[0]), "twice", "twice"], ["live", "live"]]),
            strict=False,
        ):
            words[k] = word
        lines.append([*words, chance.choice([words[chosen[0]], words[chosen[1]], "0", str(chance.choice(some))])])
    text = f"@RULE Random\n@TABLE\nn_states:{states}\nneighborhood:{shape}\nsymmetries:{symmetry}\n"
    text += "".join(f"var {name}={{{','.join(map(str, values))}}}\n" for name, values in sets.items())

    def results(line, cells):
        """Of each way in which the line matches."""
        wanted = [k for k in range(1, size + 1) if not line[k].startswith("any")]
        orders = (
            permutations(range(size), len(wanted))
            if symmetry == "permute"
            else ([order[k - 1] for k in wanted] for order in _orders(shape, symmetry))
        )
        for order in orders:
            bound, pairs = (
                {},
                [(line[0], cells[0]), *((line[k], cells[1 + place]) for k, place in zip(wanted, order, strict=True))],
            )
            if all(state in sets.get(word, ()) or word == str(state) for word, state in pairs) and all(
                bound.setdefault(word, state) == state for word, state in pairs
            ):
                yield bound.get(line[-1]) if line[-1] in sets else int(line[-1])

    @cache
    def first_match(cells):
        """Golly goes through a variable's values in order, and only then through the symmetries."""
        for line in lines:
            if found := set(results(line, cells)):
                return min(found, key=sets.get(line[-1], [*found]).index)
        return cells[0]

    return Case(
        text + "\n".join(map(",".join, lines)),
        states,
        lambda state, others: first_match((state, *others)),
        RINGS[shape],
    )


def tree(seed):
    chance, around = (
        random.Random(seed),
        [(-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1), (-1, 0), (1, 0), (0, 1)][4 * (seed % 2) :],
    )
    states, width, nodes = chance.choice([2, 3, 7, 256]), 9, []
    for level in range(len(around) + 1):
        for k in range(1 if level == len(around) else width):
            row = [chance.randrange(width if level else states) for _ in range(states)]
            row[0] *= k > 0  # Empty space stays empty.
            nodes.append([entry + width * (level - 1) for entry in row] if level else row)

    def next_state(state, others):
        found = len(nodes) - 1
        for cell in [*others, state]:
            found = nodes[found][cell]
        return found

    text = f"@RULE Random\n@TREE\nnum_states={states}\nnum_neighbors={len(around)}\nnum_nodes={len(nodes)}\n"
    return Case(
        text + "\n".join(" ".join(map(str, [1 + k // width, *row])) for k, row in enumerate(nodes)),
        states,
        next_state,
        around,
    )


def soup_of(case, seed, width, height, corner=(0, 0)):
    chance = random.Random(seed)
    states = [1, 1, *(int(word) for word in case.rule.partition("live={")[2].partition("}")[0].split(",") if word)]
    places = ((corner[0] + x, corner[1] + y) for x in range(width) for y in range(height) if chance.random() < 0.55)
    return {place: chance.choice([*states, chance.randrange(1, case.states)]) for place in places}


CASES = [
    (family, seed)
    for family, count in [
        (generations, 6),
        (wolfram, 2),
        (marked, 4),
        (larger_than_life, 10),
        (table, len(SYMMETRIES)),
        (tree, 4),
    ]
    for seed in range(count)
]
