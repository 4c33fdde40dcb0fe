"""These are the errors that a user can cause, in any layer. A message is one line, and names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager

SYSTEM_RAN_OUT = "the system ran out of memory before the cap was reached"


class HashlifeError(Exception):
    """This is the base of all our errors."""


class ArgumentError(HashlifeError, ValueError):
    """A count, size, angle or other argument makes no sense."""


class FormatError(HashlifeError, ValueError):
    """A text is not a pattern, or a format cannot hold one. `line` counts from 1."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause if line is None else f"line {line}: {cause}")


class RuleError(HashlifeError, ValueError):
    """A rule is unknown, or is one that we do not run."""


class FileError(HashlifeError):
    """A pattern cannot be found, read or written."""


class WorkerError(HashlifeError):
    """A cluster cannot be reached or used, or workers keep dying."""


class LimitError(HashlifeError):
    """The input or the result is past one of the fixed limits."""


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
