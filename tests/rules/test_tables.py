"""Test rule files and built-in tables: what they mean, where they are found, and how they are refused."""

import pickle
import random
import re
import zipfile

import numpy as np
import pytest

import families
import hashlife as hl

HEAD = "@RULE Mine\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n"
TWISTED_GRIDS = [":K400*+1,400", ":S400", ":C400,400"]
TREE = "@RULE Mine\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 1\n2 0 0\n3 1 1\n4 2 2\n5 3 3\n"


def turning_into(state):
    """Return a rule file under which a lone cell takes that state."""
    return f"{HEAD}1,0,0,0,0,{state}\n"


def random_states(rule, side):
    chance = np.random.default_rng(0)
    states = chance.integers(0, hl.Rule.parse(rule).states, (side, side)) * (chance.random((side, side)) < 0.9)
    return hl.Pattern.from_array(states, -side // 2, -side // 2, rule)


@pytest.mark.parametrize(
    ("rule", "algorithm"),
    [(name, "JvN") for name in ("JvN29", "Nobili32", "Hutton32")]
    + [(name, "RuleLoader") for name in ("WireWorld", "Langtons-Loops", "LifeHistory", "Codd", "Perrier")]
    + [("345/2/4", "Generations"), ("2-a3/2c3/9", "Generations"), ("W30", "HashLife")],
)
@pytest.mark.parametrize("grid", ["", *(pytest.param(grid, marks=pytest.mark.slow) for grid in TWISTED_GRIDS)])
def test_named_rules_agree_with_bgolly(bgolly, tmp_path, rule, algorithm, grid):
    start = random_states(rule + grid, 400)
    count = 3 if grid else 1  # It takes several generations to show what has crossed an edge.
    path = tmp_path / ("in.rle" if grid else "in.mc")
    start.save(path)
    assert start.advance(count) == hl.load(bgolly(path, count, algorithm=algorithm))


@pytest.mark.parametrize(
    ("family", "seed"), [case for case in families.CASES if case[0] in (families.table, families.tree)]
)
def test_random_rule_files_agree_with_bgolly(bgolly, tmp_path, family, seed):
    case = family(seed)
    (tmp_path / "Random.rule").write_text(case.rule + "\n")
    start = families.pattern_of(case, families.soup_of(case, seed, 60, 60))
    start.save(tmp_path / "in.mc")
    theirs = bgolly(tmp_path / "in.mc", 4, algorithm="RuleLoader", rules=tmp_path)
    assert start.advance(4) == hl.load(theirs, rule=start.rule)


def test_a_table_is_looked_for_in_order(tmp_path, monkeypatch):
    def second_state(source):
        return hl.load(source).advance(1)[0, 0]

    text = "x = 1, y = 1, rule = WireWorld\nA!\n"
    path = tmp_path / "in.rle"
    path.write_text(text)
    assert second_state(path) == 2
    (tmp_path / "WireWorld.table").write_text(turning_into(1).partition("@TABLE\n")[2])
    assert second_state(path) == 1
    chosen = tmp_path / "chosen"
    chosen.mkdir()
    (chosen / "WireWorld.rule").write_text(turning_into(0))
    monkeypatch.setenv("HASHLIFE_RULES", str(chosen))
    assert second_state(path) == 0
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr("a/in.rle", text)
        archive.writestr("WireWorld.rule", turning_into(2))
    assert second_state(tmp_path / "in.zip") == 2
    path.write_text(text + turning_into(1).replace("Mine", "WireWorld"))
    assert second_state(path) == 1


@pytest.mark.slow
def test_the_command_line_takes_a_folder_or_a_file(cli, tmp_path):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules/Mine.rule").write_text(turning_into(2))
    (tmp_path / "in.rle").write_text("x = 1, y = 1, rule = Mine\nA!")
    assert re.search("no Mine.rule in .*built-in", cli("run", "in.rle", "-g", 1, code=1).err)
    for options in (["--rules", "rules"], ["--rule", "rules/Mine.rule"]):
        assert '"states": {"2": 1}' in cli("run", "in.rle", "-g", 1, "--json", *options).out


@pytest.mark.parametrize("name", ["../Mine", "../Mine.rule", "{}/Mine", "{}/Mine.rule", "..\\Mine"])
def test_a_name_in_a_file_is_never_a_path(tmp_path, name):
    (tmp_path / "Mine.rule").write_text(turning_into(2))
    (tmp_path / "below").mkdir()
    path = tmp_path / "below/in.rle"
    path.write_text(f"x = 1, y = 1, rule = {name.format(tmp_path)}\nA!")
    with pytest.raises(hl.RuleError, match="unknown"):
        hl.load(path)


def test_a_pattern_takes_its_table_along(tmp_path):
    path = tmp_path / "Mine.rule"
    path.write_text(turning_into(2) + "@COLORS\n2 10 20 30\n")
    start = hl.Pattern.from_cells({(3, 4): 1}, hl.Rule.parse(f"{path}:T10,10"))
    path.unlink()
    for again in (pickle.loads(pickle.dumps(start)), hl.parse(start.to_text()), hl.parse(start.to_text("mc"))):
        assert again == start
        assert again.advance(1)[3, 4] == 2
        assert again.rule.transitions.colours == {2: (10, 20, 30)}
    assert pickle.loads(pickle.dumps(start.rule)) == start.rule


def test_an_edited_table_is_another_rule(tmp_path):
    for state in (2, 0):
        (tmp_path / "Mine.rule").write_text(turning_into(state))
        assert hl.Pattern.from_cells([(0, 0)], hl.Rule.parse(tmp_path / "Mine.rule")).advance(1)[0, 0] == state


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("@RULE Mine\n@COLORS\n1 2 3 4", "no @TABLE or @TREE"),
        (HEAD.replace("n_states:3", "n_states:257"), "line 3.*2 to 256"),
        (HEAD.replace("vonNeumann", "Margolus"), "line 4.*neighborhood"),
        (HEAD.replace("rotate4", "rotate8"), "line 5.*symmetries"),
        (HEAD + "1,0,0,0,2", "line 6.*6 entries"),
        (HEAD + "1,0,0,0,0,3", "line 6.*state"),
        (HEAD + "1,a,0,0,0,2", "line 6.*'a' is not defined"),
        (HEAD + "var a={1,2}\n1,0,0,0,0,a", "line 7.*result"),
        (HEAD + "000001", "bounded grid"),
        (TREE.replace("nodes=5", "nodes=6"), "line 5.*5 follow"),
        (TREE.replace("3 1 1", "3 1 4"), "line 8.*earlier nodes"),
        (TREE.replace("1 0 1", "1 0 2"), "line 6.*state 2"),
    ],
)
def test_a_broken_rule_file_is_refused_with_its_line(tmp_path, text, cause):
    (tmp_path / "Mine.rule").write_text(text)
    with pytest.raises(hl.RuleError, match=cause):
        hl.Rule.parse(tmp_path / "Mine.rule")


def test_a_table_past_the_limit_is_refused(tmp_path):
    variables = "".join(f"var {name}={{{','.join(map(str, range(1, 256)))}}}\n" for name in "abc")
    (tmp_path / "Mine.rule").write_text(HEAD.replace(":3", ":256") + variables + "a,a,b,b,c,c")
    with pytest.raises(hl.LimitError, match="line 9"):
        hl.Rule.parse(tmp_path / "Mine.rule")


def mangled(text, chance):
    """Replace up to three characters by up to two others, in one place or two."""
    for place in chance.sample(range(len(text)), chance.randint(1, 2)):
        inserted = "".join(chance.sample("0129a,{}=: \n#@-\xb2\0", chance.randrange(3)))
        text = text[:place] + inserted + text[place + chance.randrange(4) :]
    return text


@pytest.mark.slow
def test_a_mangled_rule_file_is_run_or_refused_in_one_line(tmp_path):
    chance = random.Random(0)
    table = HEAD + "var a={0,1}\nvar b={a,2}\n1,a,a,b,0,b\n210002\n@COLORS\n1 9 9 9\n0 0 0 9 9 9\n@NAMES\n1 one\n"
    path = tmp_path / "Mine.rule"
    refusals = []
    for _ in range(1500):
        path.write_text(mangled(chance.choice([table, TREE]), chance), "utf-8")
        try:
            hl.Pattern.from_cells([(0, 0)], hl.Rule.parse(path)).advance(2)
        except hl.HashlifeError as error:
            refusals.append(str(error))
    assert 500 < len(refusals) < 1400
    assert [refusal for refusal in refusals if "\n" in refusal] == []


def test_an_empty_rule_file_is_called_empty(tmp_path):
    (tmp_path / "Mine.rule").write_text("\n")
    with pytest.raises(hl.RuleError, match="is empty"):
        hl.Rule.parse(tmp_path / "Mine.rule")
