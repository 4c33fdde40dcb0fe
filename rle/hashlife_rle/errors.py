"""Every error that a user can cause, for all layers. Messages are one line and name the cause."""

from collections.abc import Iterator
from contextlib import contextmanager

SYSTEM_RAN_OUT = "the system ran out of memory before the cap was reached"


class HashlifeError(Exception):
    """The base of all our errors."""


class ArgumentError(HashlifeError, ValueError):
    """A count, size, angle or other argument that makes no sense."""


class FormatError(HashlifeError, ValueError):
    """Text that is not a pattern, or a format that cannot hold one. `line` counts from 1."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause if line is None else f"line {line}: {cause}")


class RuleError(HashlifeError, ValueError):
    """A rule that is unknown, or that we do not run."""


class FileError(HashlifeError):
    """A pattern that cannot be found, read or written."""


class WorkerError(HashlifeError):
    """A cluster that cannot be reached or used, or workers that keep dying."""


class LimitError(HashlifeError):
    """Past one of the fixed limits."""


class MemoryCapError(LimitError):
    """The work does not fit under the memory cap. A larger cap may let it finish."""


class PortabilityWarning(UserWarning):
    """A file was written that Golly will refuse or misread. We read it back exactly."""


@contextmanager
def about_file(name: object) -> Iterator[None]:
    """Put the file's name before the errors of this block, and make the system's errors ours."""
    try:
        yield
    except HashlifeError as error:
        raise type(error)(f"{name}: {error}") from None
    except MemoryError:
        raise MemoryCapError(f"{name}: {SYSTEM_RAN_OUT}") from None
    except OSError as error:
        raise FileError(f"{name}: {error.strerror or error}") from error
