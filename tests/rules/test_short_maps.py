"""MAP rules of 22 and 6 letters in the families with more than two states, as Golly 5 runs them."""

import base64
import random

import pytest

import families
import hashlife as hl
import oracle

CELLS = {
    "hexagonal": [(-1, -1), (0, -1), (-1, 0), (0, 0), (1, 0), (0, 1), (1, 1)],
    "von Neumann": [(0, -1), (-1, 0), (0, 0), (1, 0), (0, 1)],
}
"""The cells that count, in reading order. The first is the highest bit of a place in the MAP."""


def test_the_first_cell_of_a_hexagonal_map_is_the_north_west_one():
    start = hl.Pattern.from_cells([(0, 0)], "MAPAAAAAAAAAAD//////////w/3")
    assert oracle.states_of(start.advance(1)) == {(0, 0): 2, (1, 1): 1}


@pytest.mark.parametrize(
    ("rule", "wall", "survives"),
    [
        ("MAPDw///wHistory", (1, 1), True),
        ("MAPDw///wHistory", (0, 1), False),
        ("B/S0123456HHistory", (-1, 1), True),
        ("B/S0123456HHistory", (1, 1), False),
        ("B/S01234VSuper", (1, 1), True),
        ("B/S012345678History", (-1, 1), False),
    ],
)
def test_a_wall_kills_within_the_neighbourhood_that_the_rule_is_spelled_in(rule, wall, survives):
    start = hl.Pattern.from_cells({(0, 0): 1, wall: 6}, rule)
    assert ((0, 0) in start.advance(1)) == survives
    assert hl.parse(start.to_text()).advance(1) == start.advance(1)


@pytest.mark.parametrize("shape", CELLS)
@pytest.mark.parametrize("suffix", ["/2", "/4", "History"])
def test_a_random_map_agrees_with_the_naive_stepper(shape, suffix):
    cells = CELLS[shape]
    chance = random.Random(len(cells))
    fates = "0" + "".join(chance.choices("01", k=2 ** len(cells) - 1))
    letters = base64.b64encode(int(fates, 2).to_bytes(len(fates) // 8)).decode().rstrip("=")
    states = 7 if suffix == "History" else int(suffix[1:])

    def lives(alive):
        return fates[int("".join(map(str, alive)), 2)] == "1"

    def next_generations_state(state, block):
        if state < 2 and lives(int(other == 1) for other in block):
            return 1
        return (state + 1) % states if state else 0

    def next_history_state(state, block):
        is_lively = lives(other % 2 for other in block)
        if state % 2:
            return state if is_lively and 6 not in block else {1: 2, 3: 4, 5: 4}[state]
        return {0: 1, 2: 1, 4: 3, 6: 6}[state] if is_lively else state

    next_state = next_history_state if suffix == "History" else next_generations_state
    case = families.Case(f"MAP{letters}{suffix}", states, next_state, cells)
    soup = families.soup_of(case, 0, 16, 16)
    start = hl.parse(families.pattern_of(case, soup).to_text())
    assert oracle.states_of(start.advance(5)) == oracle.run_states(soup, 5, next_state, cells)
