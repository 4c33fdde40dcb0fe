"""The spellings of a rule's table: counts, Alan Hensel's letters for isotropic rules, and MAP strings.

A neighbourhood is nine bits, with the north-west cell the highest and the south-east the lowest.
Errors complete a sentence that begins with the rule.
"""

import base64
import re
from collections.abc import Iterable
from functools import cache

from hashlife.errors import RuleError

_BITS = dict(zip(["nw", "n", "ne", "w", "centre", "e", "sw", "s", "se"], (256 >> k for k in range(9)), strict=True))
_CENTRE = _BITS["centre"]


def _cells(names: str) -> int:
    return sum(_BITS[name] for name in names.split())


NEIGHBOURS = {"": _cells("nw n ne w e sw s se"), "V": _cells("n w e s"), "H": _cells("nw n w e s se")}
"""By suffix: Moore's, von Neumann's, and the hexagonal neighbourhood."""

# One arrangement for each letter. Five or more neighbours take the letter of the dead ones.
_LETTERS = {
    0: {"": ""},
    1: {"c": "nw", "e": "n"},
    2: {"a": "nw n", "c": "nw ne", "e": "n w", "i": "w e", "k": "nw e", "n": "ne sw"},
    3: {"a": "nw n w", "c": "nw ne sw", "e": "n w e", "i": "nw n ne", "j": "n ne w"}
    | {"k": "n e sw", "n": "nw ne w", "q": "n ne sw", "r": "nw w e", "y": "nw e sw"},
    4: {"a": "nw n ne w", "c": "nw ne sw se", "e": "n w e s", "i": "nw ne w e", "j": "n w e sw"}
    | {"k": "nw n e sw", "n": "nw n ne sw", "q": "n ne e sw", "r": "nw n w e", "t": "nw w e sw"}
    | {"w": "n ne w sw", "y": "nw ne e sw", "z": "ne w e sw"},
}

_PART = r"(?:[0-9]-?[aceijknqrtwyz]*)*"
_BIRTH, _SURVIVAL = f"(?P<birth>{_PART})", f"(?P<survival>{_PART})"
_SPELLINGS = [
    f"b{_BIRTH}[_,]?s{_SURVIVAL}",
    f"s{_SURVIVAL}[_,]?b{_BIRTH}",
    # Beside a slash, a letter may stand before or after its counts. Without letters, survival comes first.
    f"s?{_SURVIVAL}s?/b?{_BIRTH}b?",
    f"b?{_BIRTH}b?/s?{_SURVIVAL}s?",
    f"(?=.*b)b?{_BIRTH}b?(?P<survival>)",
    f"(?=.*s)s?{_SURVIVAL}s?(?P<birth>)",
]
_MAP_ORDERS = {86: " ".join(_BITS), 22: "s se w centre e nw n", 6: "n w centre e s"}
"""By the number of letters: the cells that count, as Golly weighs them, the highest first."""


def parse(text: str) -> int | None:
    """None if the text is in none of these spellings."""
    if (spelled := re.fullmatch("(?i:MAP)([A-Za-z0-9+/]+)(?:==)?", text)) and len(spelled[1]) in _MAP_ORDERS:
        return _from_map(spelled[1])
    for spelling in _SPELLINGS if len(text) <= 400 else ():
        if parts := re.fullmatch(f"{spelling}(?P<suffix>[vh]?)", text.lower()):
            neighbours = NEIGHBOURS[parts["suffix"].upper()]
            return _table(parts["birth"], neighbours) | (_table(parts["survival"], neighbours) << _CENTRE)
    return None


def _from_map(letters: str) -> int:
    """A MAP has a bit for each state of the cells that count, the first for none alive."""
    data, order = base64.b64decode(letters + "=="), _MAP_ORDERS[len(letters)].split()
    fates = f"{int.from_bytes(data):0{8 * len(data)}b}"
    places = (int("".join("1" if cells & _BITS[name] else "0" for name in order), 2) for cells in range(512))
    return sum(int(fates[place]) << cells for cells, place in enumerate(places))


def _table(part: str, neighbours: int) -> int:
    """The table's bits for the neighbourhoods in `part`, with the centre dead."""
    table, terms = 0, re.findall(r"([0-9])(-?)([a-z]*)", part)
    for digit, minus, letters in terms:
        count = int(digit)
        # Golly adds repeats up only if all list letters, or none does.
        if part.count(digit) > 1 and (minus or len({bool(term[2]) for term in terms if term[0] == digit}) > 1):
            raise RuleError(f"is ambiguous: it gives the count {count} twice")
        if count > neighbours.bit_count():
            raise RuleError(f"is impossible: no cell has {count} neighbours")
        if letters and (neighbours != NEIGHBOURS[""] or not set(letters) <= _lettered(count).keys()):
            raise RuleError(f"is impossible: {count} neighbours have no arrangement {letters!a}")
        chosen = _union(_lettered(count)[letter] for letter in set(letters))
        table |= chosen if letters and not minus else _counted(neighbours)[count] & ~chosen
    return table


def _union(tables: Iterable[int]) -> int:
    return sum(set(tables))  # They never overlap.


@cache
def _counted(neighbours: int) -> list[int]:
    tables = [0] * (neighbours.bit_count() + 1)
    for cells in range(512):
        if not cells & _CENTRE:
            tables[(cells & neighbours).bit_count()] |= 1 << cells
    return tables


@cache
def _lettered(count: int) -> dict[str, int]:
    flip = NEIGHBOURS[""] if count > 4 else 0
    return {
        letter: _union(1 << (cells ^ flip) for cells in _orientations(_cells(names)))
        for letter, names in _LETTERS[min(count, 8 - count)].items()
    }


def _orientations(cells: int) -> Iterable[int]:
    rows = [tuple(f"{cells:09b}"[start : start + 3]) for start in (0, 3, 6)]
    for turn in range(8):
        rows = rows[::-1] if turn % 2 else list(zip(*rows, strict=True))
        yield int("".join(map("".join, rows)), 2)


def counts_of(table: int, neighbours: int) -> tuple[frozenset[int], frozenset[int]] | None:
    """Birth and survival counts, if the number of live cells among `neighbours` is all that matters."""
    counted = _counted(neighbours)
    birth, survival = (
        frozenset(count for count, bits in enumerate(counted) if half & bits) for half in (table, table >> _CENTRE)
    )
    rebuilt = _union(counted[n] for n in birth) | _union(counted[n] for n in survival) << _CENTRE
    return (birth, survival) if rebuilt == table else None


def spell(table: int) -> str:
    """The canonical spelling, which is Golly's."""
    for suffix, neighbours in NEIGHBOURS.items():
        if counts := counts_of(table, neighbours):
            birth, survival = ("".join(map(str, sorted(part))) for part in counts)
            return f"B{birth}/S{survival}{suffix}"
    isotropic = f"B{_spell_letters(table)}/S{_spell_letters(table >> _CENTRE)}"
    if parse(isotropic) == table:
        return isotropic
    return "MAP" + base64.b64encode(int(f"{table:0512b}"[::-1], 2).to_bytes(64)).decode().rstrip("=")


def _spell_letters(table: int) -> str:
    text = ""
    for count in range(9):
        present = [letter for letter, bits in _lettered(count).items() if table & bits]
        absent = [letter for letter in _lettered(count) if letter not in present]
        if present:
            text += str(count) + (min("".join(present), "-" + "".join(absent), key=len) if absent else "")
    return text
