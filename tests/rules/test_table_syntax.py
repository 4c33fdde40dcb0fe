"""A table is read as Golly reads it, however loosely it is written, and talk after it does no harm."""

import pickle
import random

import numpy as np
import pytest

import hashlife as hl

HEAD = "@RULE Mine\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n"
BODY = "var a={1,2}\n0,a,0,0,0,a\n1,0,0,0,0,2\n"
TREE = "@RULE Mine\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 1\n2 0 0\n3 1 1\n4 2 2\n5 3 3\n"


def rule_from(text, folder):
    path = folder / "Mine.rule"
    path.write_text(text, "utf-8")
    return hl.Rule.parse(path)


def soup_in(rule):
    chance = np.random.default_rng(0)
    states = chance.integers(0, rule.states, (40, 40)) * (chance.random((40, 40)) < 0.7)
    return hl.Pattern.from_array(states, rule=rule)


def later_soup(rule):
    return soup_in(rule).advance(2).to_array(states=True).tolist()


def assert_agrees_with_bgolly(bgolly, rule, folder):
    start = soup_in(rule)
    start.save(folder / "in.mc")
    theirs = bgolly(folder / "in.mc", 2, algorithm="RuleLoader", rules=folder)
    assert start.advance(2) == hl.load(theirs, rule=rule)


def test_the_bound_variable_with_the_first_name_varies_fastest(tmp_path):
    rule = rule_from(HEAD + "var a={1,2}\nvar b={1,2}\n0,a,b,a,b,a\n", tmp_path)
    start = hl.Pattern.from_array([[0, 1, 0], [2, 0, 2], [0, 1, 0]], rule=rule)
    assert start.advance(1)[1, 1] == 2


@pytest.mark.parametrize("seed", range(12))
def test_overlapping_bound_variables_agree_with_bgolly(bgolly, tmp_path, seed):
    chance = random.Random(seed)
    names = chance.sample(["a", "b", "B", "a1", "a10", "a2", "_x"], 2)
    text = HEAD.replace("rotate4", chance.choice(["rotate4", "rotate4reflect", "permute"]))
    for name in names:
        text += f"var {name}={{{chance.choice(['1,2', '2,1'])}}}\n"
    for centre in "012":
        text += ",".join([centre, *chance.sample(names * 2, 4), chance.choice(names)]) + "\n"
    assert_agrees_with_bgolly(bgolly, rule_from(text, tmp_path), tmp_path)


LOOSE_FORMS = {
    "wrong bracket": HEAD + BODY.replace("{1,2}", "{1,2]"),
    "no braces": HEAD + BODY.replace("={1,2}", " = 1, 2"),
    "nested braces": HEAD + BODY.replace("{1,2}", "{{1},{2}}"),
    "capital Var": HEAD + BODY.replace("var", "Var"),
    "semicolon": HEAD + BODY.replace("0,2\n", "0,2;\n"),
    "letters after a state": HEAD + BODY.replace("1,0,0", "1st,0,+0"),
    "words after a transition": HEAD + BODY.replace("0,2\n", "0,2 a lone cell turns\n"),
    "entries after a transition": HEAD + BODY.replace("0,a\n", "0,a,a,1\n"),
    "words after digits": HEAD + "100002 turns\n010001x\n0200020\n",
    "words after the states": HEAD.replace(":3", ":3 states") + BODY,
    "capital settings": HEAD.replace("n_states", "N_States").replace("symm", "Symm") + BODY,
    "second symmetries": HEAD.replace("rotate4", "none") + BODY + "symmetries:rotate4\n",
    "second states": HEAD.replace(":3", ":2") + "n_states:3\n" + BODY,
    "second table": HEAD + BODY + "@TABLE\n2,0,0,0,0,0\n",
    "second whole rule": HEAD + BODY + HEAD.replace("Mine", "Other\nAbout it.") + "2,0,0,0,0,0\n",
    "text after a second name": HEAD + BODY + "@RULE Mine\n2,0,0,0,0,0\n",
}


@pytest.mark.parametrize("form", LOOSE_FORMS)
def test_a_loose_form_means_what_the_clean_one_does(tmp_path, form):
    expected = later_soup(rule_from(HEAD + BODY, tmp_path))
    rule = rule_from(LOOSE_FORMS[form], tmp_path)
    assert later_soup(rule) == expected
    assert later_soup(pickle.loads(pickle.dumps(rule))) == expected


@pytest.mark.parametrize("form", LOOSE_FORMS)
def test_bgolly_reads_the_loose_forms_so_too(bgolly, tmp_path, form):
    assert_agrees_with_bgolly(bgolly, rule_from(LOOSE_FORMS[form], tmp_path), tmp_path)


def test_only_the_first_colours_and_names_count(tmp_path):
    looks = "@COLORS\n1 9 9 9\n@NAMES\n1 first\n@COLORS\n1 5 5 5\n2 5 5 5\n@NAMES\n1 second\n"
    transitions = rule_from(HEAD + BODY + looks, tmp_path).transitions
    assert transitions.colours == {1: (9, 9, 9)}
    assert transitions.state_names == ("", "first", "")


def test_a_pattern_takes_its_own_rule_from_several_that_follow_it(tmp_path):
    other = HEAD.replace("Mine", "Other") + "1,0,0,0,0,0\n"
    assert hl.parse(f"x = 1, y = 1, rule = Mine\nA!\n{other}{HEAD}{BODY}").advance(1)[0, 0] == 2


@pytest.mark.parametrize("definition", [HEAD + BODY, TREE])
@pytest.mark.parametrize(
    "talk",
    [
        "Enjoy!",
        "Periods found so far:\n2, 3, 4, 6, 8, 12",
        "Well, yes, ok, so, here, look",
        "[/code]\nHas anyone found a gun, or a puffer?\n\nThanks, Sam",
        "EDIT: 2 gliders make a block.\n3 more are needed for a ship",
        "I think it is a nice rule \N{SLIGHTLY SMILING FACE}\n@reader thank you",
    ],
)
def test_talk_after_a_table_or_tree_is_passed_over(tmp_path, definition, talk):
    clean = rule_from(definition, tmp_path)
    rule = rule_from(definition + talk, tmp_path)
    assert rule == clean
    assert f"\n{talk.splitlines()[0]}" not in hl.Pattern.from_cells([(0, 0)], rule).to_text()


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("2,0,0,0,O,1", "line 9.*'O' is not defined"),
        ("2 0 0 0 O 1", "line 9.*'O' is not defined"),
        ("p,q,r,s,t,u", "line 9.*'p' is not defined"),
        ("2,0,0", "line 9.*6 entries.*'2,0,0'"),
        ("2000", "line 9.*6 entries"),
        ("var b={1,x}", "line 9.*'x' is not defined"),
        ("and then there is\n2,0,0,0,0,1", "line 9"),
        ("neighborhood:Moore", "line 9.*neighborhood"),
    ],
)
def test_a_damaged_last_line_is_not_taken_for_talk(tmp_path, ending, cause):
    with pytest.raises(hl.RuleError, match=cause):
        rule_from(HEAD + BODY + ending, tmp_path)


@pytest.mark.parametrize(("name", "heading"), [("Mine", "mine"), ("Maze", "MAZE")])
def test_the_rule_after_a_pattern_may_be_named_in_another_case(name, heading):
    start = hl.parse(f"x = 1, y = 1, rule = {name}\nA!\n{HEAD.replace('Mine', heading)}{BODY}")
    assert start.advance(1)[0, 0] == 2
    assert f"@RULE {name}\n" in start.to_text()
