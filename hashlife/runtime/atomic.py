"""Write a file whole or not at all."""

import errno
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

_DRAFT_NAME_LETTERS = 40
"""A draft's name begins with this much of the file's. At four bytes a letter, that stays within a name's 255 bytes."""
_SECONDS_BETWEEN_TRIES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4)
"""These add up to about a second, which outlasts a virus scanner's look at a file and does not seem like a hang."""


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file that takes the place of `path` only if the block ends well."""
    if path.exists() and not path.is_file():  # A pipe or a device has nothing to lose, and must stay one.
        with path.open("wb") as stream:
            yield stream
        return
    path = Path(os.path.realpath(path))  # Write through a link, not over it.
    check_writable(path)
    draft = path.with_name(f".{path.name[:_DRAFT_NAME_LETTERS]}.{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _rename_patiently(draft, path)
    finally:
        with suppress(OSError):  # It is gone if all went well. If it is locked, the first error matters more.
            draft.unlink()


def _rename_patiently(draft: Path, path: Path) -> None:
    """Rename `draft` over `path`. Windows refuses that while another program has either open, so try for a while."""
    for seconds in _SECONDS_BETWEEN_TRIES:
        try:
            draft.replace(path)
        except PermissionError:
            time.sleep(seconds)
        else:
            return
    draft.replace(path)


def check_writable(path: Path) -> None:
    """Raise now what writing `path` would raise later."""
    if path.is_dir():
        raise _os_error(errno.EISDIR)
    if not path.parent.is_dir():
        raise _os_error(errno.ENOENT)
    written = path if path.exists() else path.parent
    if not os.access(written, os.W_OK):
        raise _os_error(errno.EACCES)


def _os_error(code: int) -> OSError:
    return OSError(code, os.strerror(code))
