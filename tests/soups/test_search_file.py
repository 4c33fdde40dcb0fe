"""A search goes on from its file, whichever release wrote it, and outlasts a lock on it."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import hashlife as hl
from hashlife.runtime import atomic
from hashlife.soups import dispatch, fallback
from locks import FileLock

DATA = Path(__file__).parents[1] / "data"
VERSION_1 = DATA / "search-version-1.json"
SAVING_AFTER_EVERY_BATCH = """
from hashlife import cli
from hashlife.soups import dispatch
dispatch.SECONDS_PER_SAVE = 0
cli.main()
"""


@pytest.fixture
def path(tmp_path, monkeypatch):
    """Return the path of a search that saves after every batch, and tries each rename only once."""
    monkeypatch.setattr(dispatch, "SECONDS_PER_SAVE", 0)
    monkeypatch.setattr(atomic, "_SECONDS_BETWEEN_TRIES", ())
    return tmp_path / "search.json"


def search(path):
    return hl.search_soups(600, seed="locked", longest=0, workers=1, path=path)


def test_a_failed_interim_save_does_not_end_a_search(path, monkeypatch):
    lock = FileLock(monkeypatch, path, renames=2)
    found = search(path)
    assert lock.refusals == 2
    assert found == search(None)
    assert json.loads(path.read_text())["finished"]


def test_a_failed_last_save_is_an_error(path, monkeypatch):
    FileLock(monkeypatch, path)
    with pytest.raises(hl.FileError, match="Access is denied"):
        search(path)


def test_a_search_that_can_no_longer_save_stops(path, monkeypatch):
    monkeypatch.setattr(dispatch, "_MOST_FAILED_SAVES", 2)
    FileLock(monkeypatch, path)
    with pytest.raises(hl.FileError, match="Access is denied"):
        hl.search_soups(10**15, seed="locked", longest=0, workers=1, path=path)


@pytest.mark.parametrize("has_own_key", [True, False], ids=["today's file", "an older file"])
def test_a_soup_whose_ash_is_counted_is_not_counted_again(tmp_path, monkeypatch, has_own_key):
    monkeypatch.setattr(fallback, "exact_lifespan", lambda soup, age: None)
    path = tmp_path / "search.json"
    first = hl.search_soups(3, seed="test", path=path)
    assert [soup.id for soup in first.undecided] == ["test0", "test1", "test2"]
    document = json.loads(path.read_text())
    del document["proofs"]
    if not has_own_key:
        del document["unranked"]
    path.write_text(json.dumps(document))
    assert hl.search_soups(3, seed="test", path=path) == first


@pytest.mark.slow
def test_a_killed_search_goes_on_from_its_file(tmp_path):
    path = tmp_path / "search.json"
    soups = 12_000
    arguments = ["soups", str(soups), "--seed", "killed", "--longest", "2", "--workers", "1", "-o", path]
    with subprocess.Popen([sys.executable, "-c", SAVING_AFTER_EVERY_BATCH, *arguments]) as process:
        while process.poll() is None and not path.exists():
            time.sleep(0.005)
        process.kill()
    kept = json.loads(path.read_text())
    assert not kept["finished"]
    assert 0 < kept["soups"] < soups

    settings = {"seed": "killed", "longest": 2, "workers": 1}
    assert hl.search_soups(soups, **settings, path=path) == hl.search_soups(soups, **settings)
    assert json.loads(path.read_text())["finished"]


@pytest.mark.parametrize("soups", [4, 30])
def test_a_file_of_version_1_opens_and_can_be_extended(tmp_path, soups):
    path = shutil.copy(VERSION_1, tmp_path)
    assert hl.search_soups(soups, seed="test", longest=2, path=path) == hl.search_soups(soups, seed="test", longest=2)


def test_a_stored_hexagonal_search_has_its_codes_merged(tmp_path):
    stored = DATA / "search-version-1-hexagonal.json"
    settings = {"seed": "hex", "rule": "B2/S34H", "longest": 2}
    opened = hl.search_soups(200, **settings, path=shutil.copy(stored, tmp_path))
    assert opened == hl.search_soups(200, **settings)
    assert len(opened.census) < len(json.loads(stored.read_text())["census"])


def test_a_stored_search_has_its_unsettled_soups_examined_again(tmp_path):
    path = tmp_path / "search.json"
    settings = {"seed": "bench9964", "longest": 2, "path": path}
    fresh = hl.search_soups(5, **settings)
    assert len(fresh.growing) == 1
    document = json.loads(path.read_text())
    del document["proofs"]
    document["growing"] = []
    document["undecided"] = [[2, "no fate was found"]]
    path.write_text(json.dumps(document))
    assert hl.search_soups(5, **settings) == fresh


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"seed": "test"', '"seed": "other"', "seed 'other'"),
        ('"soups": 4', '"soups": 40', "already has 40"),
        ('"version": 1', '"version": 2', "later hashlife"),
        ('"xs4_33": 38', '"xs4_33": -1', "damaged"),
        ("[]\n}", "", "cut short"),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, old, new, cause):
    path = tmp_path / "search.json"
    text = VERSION_1.read_text().replace(old, new)
    path.write_text(text)
    with pytest.raises(hl.HashlifeError, match=cause):
        hl.search_soups(10, seed="test", longest=2, path=path)
    assert path.read_text() == text
