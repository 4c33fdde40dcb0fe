"""What can go wrong below the engine. `hashlife.errors` translates these for users."""


class CodecError(Exception):
    """Text that is not a pattern. `line` counts from 1, and is None where no one line is at fault."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause if line is None else f"line {line}: {cause}")


class TooLargeError(Exception):
    """Past one of the fixed limits in `hashlife_rle.limits`."""


class OverCapError(Exception):
    """More memory is needed than the caller allowed."""
