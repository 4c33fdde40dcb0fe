"""What the first release stored opens whole. Its searches are in `soups/test_workers.py`."""

import pickle
import shutil
from pathlib import Path

import hashlife as hl

DATA = Path(__file__).parents[1] / "data"


def test_pickles():
    acorn, empty, glider, rule = pickle.loads((DATA / "patterns-version-1.pickle").read_bytes())
    assert acorn == hl.load("acorn", rule="HighLife").advance(40).shift(-(10**20), 7)
    assert acorn.generation == 40
    assert acorn.name == "acorn"
    assert acorn.author == "Charles Corderman"
    assert len(acorn.comments) == 1
    assert empty.population == 0
    assert empty.name == "none"
    assert glider == hl.load("glider", rule="B3/S23:K20*+1,15")
    assert rule == hl.Rule.parse("B2-a/S12")


def test_a_progress_file(cli, tmp_path):
    shutil.copy(next(DATA.glob("*.progress")), tmp_path)
    assert "going on from generation 64" in cli("run", "acorn", "-g", 5206, "-o", "out.mc").err
    assert [hl.load(path).population for path in tmp_path.iterdir()] == [633]
