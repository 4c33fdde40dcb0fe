"""Golly's rule files: `.rule` with its sections, and a bare `.table` or `.tree`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import prod

from hashlife.errors import LimitError, RuleError
from hashlife.rules.table import MOORE, VON_NEUMANN, Cases, Line, Table, Tree
from hashlife.rules.transitions import Colour

Numbered = list[tuple[int, str]]

MOST_LINES = 300_000
"""In a table, once its symmetries and bound variables are spelled out."""
_NEIGHBOURHOODS = {
    "moore": MOORE,
    "vonneumann": VON_NEUMANN,
    "hexagonal": tuple((x, y) for x, y in MOORE if x * y >= 0),
    "onedimensional": ((0, 0), (-1, 0), (1, 0)),
}
_TREE_ORDER = ((-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1), (-1, 0), (1, 0), (0, 1), (0, 0))
_SYMMETRIES = {
    "moore": ("rotate4", "rotate8", "rotate4reflect", "rotate8reflect", "reflect_horizontal"),
    "vonneumann": ("rotate4", "rotate4reflect", "reflect_horizontal"),
    "hexagonal": ("rotate2", "rotate3", "rotate6", "rotate6reflect"),
    "onedimensional": ("reflect",),
}
_SETTING = re.compile(r"(\w+)\s*[:=]\s*(.*)")
_VARIABLE = re.compile(r"var\s+([^\s={]+)[\s={]+([^{}]*)\}?")


def parse(lines: Sequence[str], name: str) -> Table:
    """Of a table and a tree, the first counts."""
    sections: dict[str, Numbered] = {"": []}
    current = sections[""]
    for number, line in enumerate(lines, 1):
        if line.startswith("@"):
            current = sections.setdefault(line.split()[0], [])
        elif content := line.partition("#")[0].strip():
            current.append((number, content))
    kind = next((section for section in sections if section in ("@TABLE", "@TREE")), None)
    if not kind and len(sections) > 1:
        raise RuleError("there is no @TABLE or @TREE section")
    body = sections[kind or ""]
    kind = kind or ("@TREE" if body and body[0][1].startswith("num_") else "@TABLE")
    states, cases = _read_tree(body) if kind == "@TREE" else _read_table(body)
    source = (
        f"@RULE {name}",
        *[kind] * (len(sections) == 1),
        *(line for line in lines if not line.startswith("@RULE")),
    )
    definition = "\n".join(content for _, content in body)
    colours = _read_colours(sections.get("@COLORS", []), states)
    names = _read_names(lines[number - 1] for number, _ in sections.get("@NAMES", []))
    return Table(name, states, definition, lambda: cases, colours, source, names=names)


def _read_names(lines: Iterable[str]) -> dict[int, str]:
    """Read lines that hold a state and its name. A name may contain `#`. Any other line is passed over."""
    matches = (re.fullmatch(r"([0-9]{1,3})\s+(.+)", line) for line in lines)
    return {int(match[1]): match[2] for match in matches if match}


def _error(number: int, cause: str) -> RuleError:
    return RuleError(f"line {number}: {cause}")


def _number(text: str, what: str, least: int, most: int, line: int) -> int:
    if not (re.fullmatch("[0-9]{1,9}", text) and least <= int(text) <= most):
        raise _error(line, f"{what} must be a number from {least} to {most}, not {text[:20]!a}")
    return int(text)


def _take_settings(body: Numbered, *names: str) -> tuple[list[tuple[str, int]], Numbered]:
    """The value and line of each of those, which come first in any order; and the rest."""
    found = {}
    for number, content in body[: len(names)]:
        if setting := _SETTING.fullmatch(content):
            found[setting[1].lower()] = (setting[2], number)
    for name in names:
        if name not in found:
            raise _error(body[0][0] if body else 1, f"{', '.join(names)} must come first, and {name} is missing")
    return [found[name] for name in names], body[len(names) :]


def _read_tree(body: Numbered) -> tuple[int, Cases]:
    (states_at, neighbours, count_at), body = _take_settings(body, "num_states", "num_neighbors", "num_nodes")
    states = _number(states_at[0], "num_states", 2, 256, states_at[1])
    cells = {"4": _TREE_ORDER[4:], "8": _TREE_ORDER}.get(neighbours[0])
    if not cells:
        raise _error(neighbours[1], "num_neighbors must be 4 or 8")
    if len(body) != _number(count_at[0], "num_nodes", 1, 10**8, count_at[1]):
        raise _error(count_at[1], f"num_nodes is {count_at[0]}, but {len(body)} follow")
    nodes: dict[tuple[int, tuple[int, ...]], int] = {}
    ids: list[int] = []
    levels: list[int] = []
    for number, content in body:
        if not re.fullmatch(rf"[0-9](?:\s+[0-9]{{1,9}}){{{states}}}", content):
            raise _error(number, f"a node must be its level and {states} numbers")
        level, *entries = map(int, content.split())
        if level == 1 and max(entries) >= states:
            raise _error(number, f"there is no state {max(entries)}")
        if level != 1 and (max(entries) >= len(ids) or {levels[entry] for entry in entries} != {level - 1}):
            raise _error(number, "a node must refer to earlier nodes of the level below")
        ids.append(nodes.setdefault((level, tuple(entries if level == 1 else (ids[k] for k in entries))), len(nodes)))
        levels.append(level)
    if levels[-1] != len(cells):
        raise _error(body[-1][0], f"the last node must have level {len(cells)}")
    tree: Tree = [row for _, row in nodes]
    return states, Cases(cells, tree=tree[: ids[-1] + 1])


def _read_table(body: Numbered) -> tuple[int, Cases]:
    (states_at, shape, symmetry), body = _take_settings(body, "n_states", "neighborhood", "symmetries")
    states, cells = _number(states_at[0], "n_states", 2, 256, states_at[1]), _NEIGHBOURHOODS.get(shape[0].lower())
    if not cells:
        raise _error(shape[1], "the neighborhood must be Moore, vonNeumann, hexagonal or oneDimensional")
    if symmetry[0] not in (known := ("none", "permute", *_SYMMETRIES[shape[0].lower()])):
        raise _error(symmetry[1], f"the symmetries of {shape[0]} are {', '.join(known)}")
    variables: dict[str, list[int]] = {}
    lines: dict[tuple[int, ...], int] = {}
    spelled = 0
    for number, content in body:
        if variable := _VARIABLE.fullmatch(content):
            members = (_values(word, variables, states, number) for word in re.findall(r"[^\s,]+", variable[2]))
            variables[variable[1]] = list(dict.fromkeys(state for values in members for state in values))
            continue
        words = list(content) if content.isdigit() and states <= 10 else re.findall(r"[^\s,]+", content)
        if len(words) != len(cells) + 1:
            raise _error(number, f"a transition must have {len(cells) + 1} entries, not {len(words)}")
        for (centre, *around), result in _bindings(words, variables, states, number):
            for image in images(around, symmetry[0]):
                lines.setdefault((centre, *image), result)
                if (spelled := spelled + 1) > MOST_LINES:
                    raise LimitError(f"line {number}: spelled out, the table passes the limit of {MOST_LINES:,} lines")
    return states, Cases(cells, list(lines.items()))


def _values(word: str, variables: dict[str, list[int]], states: int, line: int) -> list[int]:
    if word in variables:
        return variables[word]
    if not word.isdigit():
        raise _error(line, f"the variable {word[:20]!a} is not defined")
    return [_number(word, "a state", 0, states - 1, line)]


def _bindings(words: list[str], variables: dict[str, list[int]], states: int, line: int) -> Iterator[Line]:
    """A variable that stands twice has one value throughout."""
    values = {word: _values(word, variables, states, line) for word in words}
    bound = [word for word in values if words.count(word) > 1 or word == words[-1]]
    if words.count(words[-1]) == 1 and len(values[words[-1]]) != 1:
        raise _error(line, f"the result {words[-1][:20]!a} must be a state, or a variable that stands before it")
    if prod(len(values[word]) for word in bound) > MOST_LINES:
        raise LimitError(f"line {line}: spelled out, the table passes the limit of {MOST_LINES:,} lines")
    sets = {word: sum(1 << state for state in allowed) for word, allowed in values.items()}
    for choice in product(*(values[word] for word in bound)):
        sets.update((word, 1 << state) for word, state in zip(bound, choice, strict=True))
        yield tuple([sets[word] for word in words[:-1]]), sets[words[-1]].bit_length() - 1


def images(ring: list[int], symmetry: str) -> Iterable[tuple[int, ...]]:
    if symmetry == "permute":
        return _permutations(sorted(ring))
    turns = int(found[1]) if (found := re.match("rotate(.)", symmetry)) else 1
    turned = [(*ring[k:], *ring[:k]) for k in range(0, len(ring), len(ring) // turns)]
    mirrored = [image[::-1] if symmetry == "reflect" else (image[0], *image[:0:-1]) for image in turned]
    return turned + mirrored * ("reflect" in symmetry)


def _permutations(ring: list[int]) -> Iterator[tuple[int, ...]]:
    """Each different one, in order."""
    while True:
        yield tuple(ring)
        rise = next((k for k in reversed(range(len(ring) - 1)) if ring[k] < ring[k + 1]), None)
        if rise is None:
            return
        other = next(k for k in reversed(range(len(ring))) if ring[k] > ring[rise])
        ring[rise], ring[other] = ring[other], ring[rise]
        ring[rise + 1 :] = ring[:rise:-1]


def _read_colours(body: Numbered, states: int) -> dict[int, Colour]:
    """A line is a state and its colour, or the two ends of a gradient. As in Golly, any other is passed over."""
    colours: dict[int, Colour] = {}
    for _, content in body:
        match [min(int(word), 255) for word in re.match(r"(?:[0-9]{1,3}\b\s*)*", content)[0].split()]:  # type: ignore[index]
            case [state, red, green, blue]:
                colours[state] = (red, green, blue)
            case [_, _, _, _, _, _] as ends:
                for state in range(1, states):
                    share = (state - 1) / max(states - 2, 1)
                    red, green, blue = (round(ends[k] + share * (ends[k + 3] - ends[k])) for k in range(3))
                    colours[state] = (red, green, blue)
    return colours
