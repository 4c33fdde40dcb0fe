"""These are the lines that name a format. Each one begins a pattern."""

import re

from hashlife_rle.errors import FormatError

RLE = re.compile(r"x\s*=\s*(-?[0-9]+)\s*,?\s*y\s*=\s*(-?[0-9]+)", re.IGNORECASE)
MACROCELL = re.compile(r"\[M2\]")
LIFE_105 = re.compile(r"#\s?Life\s*1\.05", re.IGNORECASE)
LIFE_106 = re.compile(r"#\s?Life\s*1\.06", re.IGNORECASE)
MCELL = re.compile(r"#MCell")

PLAINTEXT_NAME = "!Name:"
"""Plaintext has no heading, but its name comes first."""

ANY = re.compile("|".join(f"(?i:{each.pattern})" for each in (RLE, MACROCELL, LIFE_105, LIFE_106, MCELL)))


def introduces_example(line: str) -> bool:
    """Return whether a line is a comment such as `#C Later it looks like this:`.

    An RLE under such a line is quoted by the notes of the pattern before it, and is no pattern of its own.
    """
    return line.startswith("#C") and line.rstrip().endswith(":")


class SecondPatternError(FormatError):
    """A text that should hold one pattern has a second. A caller that knows the file can say how to name that."""

    line = 0


def second_pattern(line: int) -> SecondPatternError:
    """Return the error for a second pattern that begins on a line."""
    error = SecondPatternError("a second pattern begins here; give one at a time", line)
    error.line = line
    return error
