"""Every rule names its states, as far as it knows them."""

import pytest

import hashlife as hl

FULLY_NAMED = [
    *("Life", "B013568/S01", "W30", "345/2/4", "LifeHistory", "LifeSuper", "R2,C5,M1,S3..5,B4..4,NM"),
    *("WireWorld", "Langtons-Loops", "JvN29", "Nobili32", "Hutton32"),
]


@pytest.mark.parametrize("text", FULLY_NAMED)
def test_each_state_of_a_built_in_rule_has_a_name_of_its_own(text):
    rule = hl.Rule.parse(text)
    names = rule.transitions.state_names
    assert len(names) == rule.states
    assert len(set(names)) == rule.states
    assert "" not in names


@pytest.mark.parametrize(
    ("text", "state", "name"),
    [
        ("Life", 1, "alive"),
        ("345/2/4", 3, "dying, stage 2"),
        ("LifeSuper", 6, "wall"),
        ("WireWorld", 3, "wire"),
        ("JvN29", 14, "ordinary wire going north, with a signal"),
        ("JvN29", 25, "confluent, idle"),
    ],
)
def test_names_belong_to_the_right_states(text, state, name):
    assert hl.Rule.parse(text).transitions.state_names[state] == name


def test_a_rule_file_gives_the_names(tmp_path):
    path = tmp_path / "Named.rule"
    table = "@RULE Named\n@TABLE\nn_states:4\nneighborhood:Moore\nsymmetries:none\n"
    path.write_text(table + "@NAMES\n# a comment\n1 track #1\n3   the <end>\n9 no such state\nno number\n")
    assert hl.Rule.parse(path).transitions.state_names == ("", "track #1", "", "the <end>")
