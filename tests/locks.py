"""Imitate Windows, where a file cannot be renamed over while a reader, an indexer or a virus scanner has it open."""

import errno
from pathlib import Path

_REAL_REPLACE = Path.replace


class FileLock:
    """This refuses to let anything be renamed over one file: for so many `renames`, or for ever."""

    def __init__(self, monkeypatch, path, renames=float("inf")):
        self.renames = renames
        self.refusals = 0

        def replace(draft, target):
            if Path(target).name == path.name and self.refusals < self.renames:
                self.refusals += 1
                raise PermissionError(errno.EACCES, "Access is denied")
            return _REAL_REPLACE(draft, target)

        monkeypatch.setattr(Path, "replace", replace)
