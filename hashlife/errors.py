"""Every error that a user can cause. Messages are one line and name the cause."""

from collections.abc import Iterator
from contextlib import contextmanager

from hashlife_rle.errors import CodecError, OverCapError, TooLargeError


class HashlifeError(Exception):
    """The base of all our errors."""


class ArgumentError(HashlifeError, ValueError):
    """A count, size, angle or other argument that makes no sense."""


class FormatError(HashlifeError, ValueError):
    """Text that is not a pattern."""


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


@contextmanager
def translated(source: str | None = None) -> Iterator[None]:
    """Turn the errors of the layers below, and of the system, into ours, naming the file if there is one."""
    prefix = "" if source is None else f"{source}: "
    try:
        yield
    except CodecError as error:
        raise FormatError(f"{prefix}{error}") from None
    except TooLargeError as error:
        raise LimitError(f"{prefix}{error}") from None
    except HashlifeError as error:
        if source is None:
            raise
        raise type(error)(f"{prefix}{error}") from None
    except OverCapError as error:
        raise MemoryCapError(f"{prefix}{error}") from None
    except MemoryError:
        raise MemoryCapError(f"{prefix}the system ran out of memory before the cap was reached") from None
    except OSError as error:
        if source is None:
            raise
        raise FileError(f"{prefix}{error.strerror or error}") from error
