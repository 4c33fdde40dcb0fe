"""A search outlasts a lock on its file, and counts no soup twice when it goes on from the file."""

import json

import pytest

import hashlife as hl
from hashlife.runtime import atomic
from hashlife.soups import fallback, schedule
from locks import FileLock


@pytest.fixture
def path(tmp_path, monkeypatch):
    """Return the path of a search that saves after every batch, and tries each rename only once."""
    monkeypatch.setattr(schedule, "SECONDS_PER_SAVE", 0)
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
    monkeypatch.setattr(schedule, "_MOST_FAILED_SAVES", 2)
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
