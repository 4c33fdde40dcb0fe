"""A soup's id may begin with any of apgsearch's symmetries. It never gives the soup of another one."""

import pytest

import hashlife as hl
from hashlife.io.soup_ids import read_id, spell_id

LACKING = [
    *("D2_xo", "D6_1", "D6_1o", "C3_1", "C6", "D12", "1x256", "iC1", "iiD8_4", "i8x32"),
    *("D2_+1_gO1s0", "D2_+1_gO1s2", "iD2_+1_gO1s1", "Mateon1_32x32_Test", "Mateon1_Glider8_4_5_Test", "my_stdin"),
]


@pytest.mark.parametrize("symmetry", LACKING)
def test_a_symmetry_that_we_lack_is_refused(symmetry):
    with pytest.raises(hl.ArgumentError, match="symmetry"):
        hl.load(f"soup:{symmetry}:k_abc1")


@pytest.mark.parametrize("symmetry", LACKING)
def test_a_seed_may_still_begin_like_one(symmetry):
    text = f"{symmetry}:k_abc1"
    life = hl.Rule.parse("Life")
    assert read_id(spell_id(text, "C1", life), None) == (text, "C1", life)


@pytest.mark.parametrize(("name", "usual"), [("G1", "C1"), ("G2_2", "C2_2"), ("H2_+1", "D2_+1"), ("H4_+1", "D4_+1")])
def test_the_symmetries_of_graphics_cards_give_the_usual_soups(name, usual):
    assert hl.soup(f"{name}:k_abc1") == hl.soup(f"{usual}:k_abc1")
