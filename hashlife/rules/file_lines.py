"""This module reads the lines of a rule file, and the settings and numbers in them. Tables and trees are both read with
these.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hashlife.errors import RuleError
from hashlife.rules.table import Cases

_SETTING = re.compile(r"(\w+)\s*[:=]\s*(.*)")
_LEADING_NUMBER = re.compile(r"\+?([0-9]+)")
_MOST_DIGITS = 9
"""No number in a rule file needs more, and Python refuses to convert thousands of them."""


class FileLine(NamedTuple):
    """This is a piece of a rule file's text, with the number of its line for messages."""

    number: int
    text: str

    def error(self, cause: str) -> RuleError:
        """Return an error that names this line."""
        return RuleError(f"line {self.number}: {cause}")


class Definition(NamedTuple):
    """This is what a table or a tree says."""

    states: int
    cases: Cases
    lines: Sequence[FileLine]
    """These are the lines that it was read from. Any later lines of its section are talk."""


def begins_with_number(word: str) -> bool:
    return bool(_LEADING_NUMBER.match(word))


def number_in(word: FileLine, what: str, least: int, most: int) -> int:
    """Read the number at the start of a word. Golly ignores what follows the digits, and published rules rely on it."""
    digits = _LEADING_NUMBER.match(word.text)
    if digits and len(digits[1]) <= _MOST_DIGITS and least <= int(digits[1]) <= most:
        return int(digits[1])
    raise word.error(f"{what} must be a number from {least} to {most}, not {word.text[:20]!a}")


def setting_in(line: FileLine, names: Sequence[str]) -> tuple[str, FileLine] | None:
    """Return the name and the value if the line is a setting such as `n_states:3`, with one of those names."""
    setting = _SETTING.fullmatch(line.text)
    if not setting or setting[1].lower() not in names:
        return None
    return setting[1].lower(), FileLine(line.number, setting[2])


def split_settings(lines: Sequence[FileLine], names: Sequence[str]) -> tuple[dict[str, FileLine], list[FileLine]]:
    """Return the value of each named setting, and the other lines.

    All the settings must come before any other line. As in Golly, one may be given again later, and its last value
    then holds for all the lines.
    """
    settings: dict[str, FileLine] = {}
    others: list[FileLine] = []
    for line in lines:
        if setting := setting_in(line, names):
            name, value = setting
            settings[name] = value
        elif len(settings) < len(names):
            break
        else:
            others.append(line)
    for name in names:
        if name not in settings:
            first = lines[0] if lines else FileLine(1, "")
            raise first.error(f"{', '.join(names)} must come first, and {name} is missing")
    return settings, others
