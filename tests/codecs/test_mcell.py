"""MCell's files, compared with what bgolly makes of them."""

import pytest

import hashlife as hl
import oracle

HISTORICAL_LIFE = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2"
REPLICATOR = "#L ..3A$.A..A$A3.A$A..A$3A"


@pytest.mark.parametrize(
    ("lines", "algorithm"),
    [
        (f"#GAME Life\n#RULE 23/36\n#GOLLY B3/S23\n{REPLICATOR}", "HashLife"),
        (f"#GAME Life\n#GOLLY B3/S23\n#RULE 23/36\n{REPLICATOR}", "HashLife"),
        (f"#GAME Rules table\n#RULE 1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1\n{REPLICATOR}", "HashLife"),
        (f"#GAME Rules table\n#RULE {HISTORICAL_LIFE}\n#L .A.D$2.C$AEA.B", "RuleLoader"),
        (f"#GAME Rules table\n#RULE {HISTORICAL_LIFE},0,4,4\n#L .A.H$2.C$AEA.B3.H", "RuleLoader"),
        ("#GAME Special rules\n#RULE WireWorld\n#L BA18C", "RuleLoader"),
    ],
    ids=["rule first", "golly first", "life as a table", "historical", "extended historical", "wireworld"],
)
def test_the_rule_and_the_states_are_gollys(bgolly, tmp_path, lines, algorithm):
    path = tmp_path / "in.mcl"
    path.write_text(f"#MCell 4.20\n{lines}\n")
    ours = hl.load(path).advance(12)
    gollys = hl.load(bgolly(path, 12, algorithm=algorithm))
    assert ours.rule == gollys.rule
    assert oracle.states_of(ours) == oracle.states_of(gollys)


def test_golly_line_stands_in_for_a_table_that_we_cannot_read():
    pattern = hl.parse(f"#MCell 4.20\n#GAME Rules table\n#RULE 2,0,0,1\n#GOLLY HighLife\n{REPLICATOR}\n")
    assert str(pattern.rule) == "B36/S23"
