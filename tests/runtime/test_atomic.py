"""A file is written whole or not at all, and a brief lock on it is waited out."""

import pytest

from hashlife.runtime import atomic
from locks import FileLock


@pytest.fixture
def old_file(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_bytes(b"old")
    return path


def write_new(path):
    with atomic.replacing(path) as file:
        file.write(b"new")


def test_a_failed_write_leaves_the_old_file_and_no_draft(old_file):
    def write_half():
        with atomic.replacing(old_file) as file:
            file.write(b"ne")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert old_file.read_bytes() == b"old"
    assert list(old_file.parent.iterdir()) == [old_file]


def test_a_brief_lock_is_waited_out(old_file, monkeypatch):
    FileLock(monkeypatch, old_file, renames=3)
    write_new(old_file)
    assert old_file.read_bytes() == b"new"


def test_a_lasting_lock_is_reported_and_loses_nothing(old_file, monkeypatch):
    FileLock(monkeypatch, old_file)
    with pytest.raises(PermissionError):
        write_new(old_file)
    assert old_file.read_bytes() == b"old"
    assert list(old_file.parent.iterdir()) == [old_file]


def test_a_draft_that_cannot_be_removed_does_not_hide_the_error(old_file, monkeypatch):
    def refuse_to_unlink(path, missing_ok=False):
        raise PermissionError

    def write_half():
        with atomic.replacing(old_file):
            raise KeyboardInterrupt

    monkeypatch.setattr(type(old_file), "unlink", refuse_to_unlink)
    with pytest.raises(KeyboardInterrupt):
        write_half()
