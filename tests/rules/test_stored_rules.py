"""What the first release stored keeps its cells and its future, also where a rule's text now means something else.

That release made the files in `data`. The pickle lists a rule as it was typed, a pattern at generation 1, its `Rule`,
and the bytes of its states in `BOX` at that generation and three generations later.
"""

import gzip
import pickle
import shutil
from pathlib import Path

import pytest

import hashlife as hl
from hashlife.viewer.storage import Storage

DATA = Path(__file__).parent / "data"
BOX = (-12, -12, 24, 24)


def states_in_box(pattern):
    return pattern.to_array(BOX, states=True).tobytes()


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Open the pickle where a rule file has taken the nickname of one of its rules."""
    (tmp_path / "Maze.rule").write_text("n_states:2\nneighborhood:Moore\nsymmetries:none\n")
    monkeypatch.setenv("HASHLIFE_RULES", str(tmp_path))
    return pickle.loads(gzip.decompress((DATA / "rules-version-1.pickle.gz").read_bytes()))


@pytest.mark.parametrize("number", range(8))
def test_a_pickle_goes_on_as_it_did(stored, number):
    _, pattern, rule, now, later = stored[number]
    assert pattern.rule == rule
    assert pattern.generation == 1
    for again in (pattern, hl.parse(pattern.to_text()), pickle.loads(pickle.dumps(pattern))):
        assert states_in_box(again) == now
        assert states_in_box(again.advance(3)) == later


def test_a_document_of_the_viewer_opens(stored):
    _, document = Storage(DATA).read("0123456789abcdef")
    _, start, _, _, later = stored[0]
    assert document.timeline.start_pattern == start
    assert states_in_box(document.timeline.pattern) == later


def test_a_progress_file_is_taken_up_only_under_the_meaning_that_it_had(cli, tmp_path, stored):
    _, pattern, _, _, later = stored[0]
    shutil.copy(next(DATA.glob("*.progress")), tmp_path)
    pattern.save(tmp_path / "in.rle")
    command = ["run", "in.rle", "-g", 3, "-o", "out.mc"]
    assert "going on" not in cli(*command, "--rule", "R2,C0,M0,S3..9,B0..5,NM:T20,20").err
    assert "going on from generation 3" in cli(*command).err
    assert states_in_box(hl.load(tmp_path / "out.mc")) == later
