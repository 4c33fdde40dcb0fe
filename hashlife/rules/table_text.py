"""Read the @TABLE section of a rule file, or a bare `.table` file.

After three settings come variables, such as `var a={1,2}`, and transitions, such as `0,a,0,0,0,a`. A transition gives
the centre, its neighbours clockwise from the north, and the result. Whatever Golly accepts is read as Golly reads it.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from math import prod

from hashlife.errors import LimitError, RuleError
from hashlife.rules.file_lines import Definition, FileLine, begins_with_number, number_in, setting_in, split_settings
from hashlife.rules.rings import arrangements
from hashlife.rules.table import MOORE, VON_NEUMANN, Cases, Line, Neighbourhood, state_set
from hashlife.rules.transitions import MOST_STATES

_SETTINGS = ("n_states", "neighborhood", "symmetries")
MOST_LINES = 300_000
"""A table may have so many lines once its symmetries and bound variables are spelled out, which takes seconds."""

_NEIGHBOURHOODS: dict[str, Neighbourhood] = {
    "moore": MOORE,
    "vonneumann": VON_NEUMANN,
    "hexagonal": ((0, 0), (0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)),
    "onedimensional": ((0, 0), (-1, 0), (1, 0)),
}
_SYMMETRIES = {
    "moore": ("rotate4", "rotate8", "rotate4reflect", "rotate8reflect", "reflect_horizontal"),
    "vonneumann": ("rotate4", "rotate4reflect", "reflect_horizontal"),
    "hexagonal": ("rotate2", "rotate3", "rotate6", "rotate6reflect"),
    "onedimensional": ("reflect",),
}
_MOST_STATES_WITHOUT_COMMAS = 10
"""While every state is one digit, a transition may be written as a run of digits."""
_LONGEST_QUOTE = 60
"""A message quotes so much of a line, since a rule that came with a pattern has no file in which to look it up."""

_VARIABLE = re.compile(r"var\s+(?P<name>[^\s={]+)[\s={]+(?P<members>.*)", re.IGNORECASE)
_MEMBER = re.compile(r"[^\s,={}]+")
_ENTRY = re.compile(r"[^\s,]+")


def read_table(lines: Sequence[FileLine]) -> Definition:
    """Read a table from lines that have neither comments nor blanks."""
    settings, body = split_settings(lines, _SETTINGS)
    states = number_in(settings["n_states"], "n_states", 2, MOST_STATES)
    shape = _checked_shape(settings["neighborhood"], lines, body)
    symmetry = _checked_symmetry(settings["symmetries"], settings["neighborhood"].text)

    reader = _Reader(states, len(_NEIGHBOURHOODS[shape]) + 1, symmetry)
    last_setting = max(setting.number for setting in settings.values())
    used = list(lines)
    for place, line in enumerate(body):
        try:
            reader.read(line)
        except RuleError as error:
            is_prose = line.number > last_setting and reader.is_prose(line)
            if not is_prose or any(reader.accepts(later) for later in body[place + 1 :]):
                raise RuleError(f"{error}, in {line.text[:_LONGEST_QUOTE]!a}") from None
            # The table has ended, and the rest is talk, as in a forum post.
            used = [earlier for earlier in lines if earlier.number < line.number]
            break
    return Definition(states, Cases(_NEIGHBOURHOODS[shape], list(reader.results.items())), used)


def _checked_shape(last: FileLine, lines: Sequence[FileLine], body: Sequence[FileLine]) -> str:
    """Return the name of the neighbourhood in lower case. It must be the same for all the body's lines."""
    shape = last.text.lower()
    if shape not in _NEIGHBOURHOODS:
        raise last.error("the neighborhood must be Moore, vonNeumann, hexagonal or oneDimensional")
    if body and body[0].number < last.number:
        given = [setting[1] for line in lines if (setting := setting_in(line, ["neighborhood"]))]
        if any(value.text.lower() != shape for value in given):
            raise last.error("the neighborhood cannot change within a table")
    return shape


def _checked_symmetry(symmetry: FileLine, shape: str) -> str:
    known = ("none", "permute", *_SYMMETRIES[shape.lower()])
    if symmetry.text not in known:
        raise symmetry.error(f"the symmetries of {shape} are {', '.join(known)}")
    return symmetry.text


class _Reader:
    """It takes variables and transitions in order, and spells them out as lines of which the first match wins."""

    def __init__(self, states: int, width: int, symmetry: str) -> None:
        self._width = width
        """This is the number of entries in a transition, with its result."""
        self.results: dict[tuple[int, ...], int] = {}
        """This is the result of each distinct line so far, by the sets of states that it allows."""
        self._states = states
        self._symmetry = symmetry
        self._variables: dict[str, list[int]] = {}
        self._lines_spelled = 0

    def read(self, line: FileLine) -> None:
        """Take in one variable or one transition."""
        if variable := _VARIABLE.fullmatch(line.text):
            members = [state for word in _MEMBER.findall(variable["members"]) for state in self._values(word, line)]
            self._variables[variable["name"]] = list(dict.fromkeys(members))
            return
        for (centre, *ring), result in self._bindings(self._entries(line), line):
            for arranged in arrangements(ring, self._symmetry):
                self.results.setdefault((centre, *arranged), result)
                self._lines_spelled += 1
                _require_few_lines(self._lines_spelled, line)

    def accepts(self, line: FileLine) -> bool:
        """Take in a line if it is a sound one, and say whether it was."""
        try:
            self.read(line)
        except RuleError:
            return False
        return True

    def is_prose(self, line: FileLine) -> bool:
        """Say whether a line that cannot be read is prose, rather than a damaged line of the table.

        A damaged line must be reported and not dropped, so anything that resembles a line of a table is taken for one.
        """
        words = _ENTRY.findall(line.text)
        if not words:
            return True
        are_entries = [word in self._variables or begins_with_number(word) for word in words]
        signs_of_a_table = (
            _VARIABLE.fullmatch(line.text),
            re.fullmatch(r"\w+:\w+", line.text),  # A misspelt setting.
            all(are_entries),  # A transition that is cut short.
            are_entries[:4].count(True) >= 3,  # The shortest transition has four entries, and one may be misspelt.
            are_entries[0] and line.text.startswith(f"{words[0]},"),
            re.match(r"(?:[^\s,]+,){3}", line.text),  # Prose has spaces after its commas.
            re.match(r"(?:\w{1,2}\s*,\s*){3}", line.text),  # Its words are longer, too.
            are_entries[0] and len(re.findall("[0-9]", words[0])) >= self._width - 1,  # A transition without commas.
        )
        return not any(signs_of_a_table)

    def _entries(self, line: FileLine) -> list[str]:
        """Split a transition into its entries. Golly ignores whatever follows the result."""
        entries = _ENTRY.findall(line.text)
        if self._states <= _MOST_STATES_WITHOUT_COMMAS:
            is_run_of_digits = line.text.isdigit() or re.match(rf"[0-9]{{{self._width}}}(?![0-9]*,)", line.text)
            if is_run_of_digits:
                entries = list(line.text)
        if len(entries) < self._width:
            raise line.error(f"a transition must have {self._width} entries, not {len(entries)}")
        return entries[: self._width]

    def _values(self, word: str, line: FileLine) -> list[int]:
        """Return the states that a variable or a number stands for."""
        if word in self._variables:
            return self._variables[word]
        if not begins_with_number(word):
            raise line.error(f"the variable {word[:20]!a} is not defined")
        return [number_in(FileLine(line.number, word), "a state", 0, self._states - 1)]

    def _bindings(self, entries: list[str], line: FileLine) -> Iterator[Line]:
        """Yield a line for each choice of values for the bound variables, which are those that stand twice or more.

        Under a symmetry, two choices can match the same cells with different results, and the first one wins. So the
        order is Golly's: the variable whose name sorts first varies fastest.
        """
        *inputs, result = entries
        values = {word: self._values(word, line) for word in entries}
        if result not in inputs and len(values[result]) != 1:
            raise line.error(f"the result {result[:20]!a} must be a state, or a variable that stands before it")
        bound = sorted((word for word in values if word == result or inputs.count(word) > 1), reverse=True)
        _require_few_lines(prod(len(values[word]) for word in bound), line)

        allowed = {word: state_set(states) for word, states in values.items()}
        for choice in product(*(values[word] for word in bound)):
            chosen = dict(zip(bound, choice, strict=True))
            for word, state in chosen.items():
                allowed[word] = 1 << state
            yield tuple([allowed[word] for word in inputs]), chosen[result]


def _require_few_lines(count: int, line: FileLine) -> None:
    if count > MOST_LINES:
        raise LimitError(f"line {line.number}: spelled out, the table passes the limit of {MOST_LINES:,} lines")
