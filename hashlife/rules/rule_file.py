"""This module reads Golly's rule files: `.rule` with its sections, and a bare `.table` or `.tree`.

A section begins with a heading such as `@TABLE`. Of several with one heading, only the first counts. A file need not
have a table or tree at all. It then lends its colours and names to the rule of its name that is found further on.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from hashlife.rules import table_text, tree_text
from hashlife.rules.file_lines import FileLine, setting_in
from hashlife.rules.table import Table
from hashlife.rules.transitions import Colour, Transitions

Sections = dict[str, list[FileLine]]
"""These are the lines under each heading, in the file's order. Those before the first heading count as under `@RULE`.
"""

_RULE_HEADING = re.compile(r"\s*@RULE\s+(\S+)")
_READERS = {"@TABLE": table_text.read_table, "@TREE": tree_text.read_tree}


@dataclass(frozen=True)
class RuleFile:
    """This is a rule file that has been read."""

    sections: Sections
    table: Table | None = None
    """It is None if the file has only colours, names or icons."""

    def lend_looks(self, transitions: Transitions) -> Transitions:
        """Return a rule with this file's colours and names laid over its own."""
        colours = _read_colours(self.sections, transitions.states)
        names = _read_names(self.sections, transitions.states)
        if not colours and not names:
            return transitions
        colours = {**transitions.colours, **colours}
        names = {**transitions.names, **names}

        texts = _texts_of(split_sections(transitions.file_lines))
        texts["@COLORS"] = [f"{state} {red} {green} {blue}" for state, (red, green, blue) in colours.items()]
        texts["@NAMES"] = [f"{state} {name}" for state, name in names.items()]
        # Golly could not run a built-in table from a saved pattern that carried only its colours.
        is_built_in = isinstance(transitions, Table) and not transitions.definition
        return replace(
            transitions,
            colours=colours,
            names=names,
            file_lines=_joined(file_name_of(str(transitions)), texts),
            is_installed=transitions.is_installed or is_built_in,
        )


def file_name_of(rule: str) -> str:
    """Return what Golly calls the file of a rule: `B3_S23` for `B3/S23`."""
    return rule.replace("/", "_")


def lines_of_rule(name: str, lines: Sequence[str]) -> Sequence[str]:
    """Return the lines from `@RULE name` up to the next rule's heading, or none if there is no rule of that name.

    If no name is the same, one that differs only in case will do.
    """
    headings = {place: match[1] for place, line in enumerate(lines) if (match := _RULE_HEADING.match(line))}
    same = [place for place, given in headings.items() if given == name]
    alike = [place for place, given in headings.items() if given.lower() == name.lower()]
    if not alike:
        return []
    start = (same or alike)[0]
    later_rules = [place for place, given in headings.items() if place > start and given != headings[start]]
    return lines[start : min(later_rules, default=len(lines))]


def split_sections(lines: Iterable[str]) -> Sections:
    """Sort the lines under their headings, and drop each section whose heading has come before."""
    sections: Sections = {"@RULE": []}
    current = sections["@RULE"]
    headings_seen = set()
    for number, line in enumerate(lines, 1):
        text = line.strip()
        if not text.startswith("@"):
            current.append(FileLine(number, text))
            continue
        heading = text.split()[0]
        current = [] if heading in headings_seen else sections.setdefault(heading, [])
        headings_seen.add(heading)
    return sections


def parse(lines: Sequence[str], name: str) -> RuleFile:
    """Read a rule file. If it has both a table and a tree, the first counts."""
    sections = split_sections(lines)
    if not any(line.lstrip().startswith("@") for line in lines):
        bare = sections["@RULE"]
        is_tree = any(line.text.startswith("num_") for line in _without_comments(bare)[:1])
        sections = {"@RULE": [], "@TREE" if is_tree else "@TABLE": bare}
    heading = next((heading for heading in sections if heading in _READERS), None)
    if not heading:
        _refuse_stray_settings(sections)
        return RuleFile(sections)

    states, cases, used = _READERS[heading](_without_comments(sections[heading]))
    texts = _texts_of(sections)
    texts[heading] = [_with_talk_as_comment(line, used[-1].number) for line in sections[heading]]
    table = Table(
        name=name,
        states=states,
        definition="\n".join(line.text for line in used),
        make_cases=lambda: cases,
        colours=_read_colours(sections, states),
        names=_read_names(sections, states),
        file_lines=_joined(name, texts),
    )
    return RuleFile(sections, table)


def _without_comments(lines: Iterable[FileLine]) -> list[FileLine]:
    """Cut off comments, and drop the lines that are then blank."""
    cut = (FileLine(line.number, line.text.partition("#")[0].strip()) for line in lines)
    return [line for line in cut if line.text]


def _with_talk_as_comment(line: FileLine, last_used: int) -> str:
    """Make a line after the end of a table a comment, since Golly would refuse it in a file that we save."""
    is_talk = line.number > last_used and line.text and not line.text.startswith("#")
    return f"# {line.text}" if is_talk else line.text


def _refuse_stray_settings(sections: Sections) -> None:
    """Refuse a table or tree whose heading is missing or misspelt, so that no other rule runs in its place."""
    for lines in sections.values():
        for line in lines:
            if setting_in(line, ["n_states", "num_states"]):
                raise line.error("there is no @TABLE or @TREE line before this")


def _texts_of(sections: Sections) -> dict[str, list[str]]:
    return {heading: [line.text for line in lines] for heading, lines in sections.items()}


def _joined(name: str, texts: dict[str, list[str]]) -> tuple[str, ...]:
    """Return the lines of a rule file with those sections."""
    lines = []
    for heading, section in texts.items():
        lines.append(f"@RULE {name}" if heading == "@RULE" else heading)
        lines += section
    return tuple(lines)


def _read_names(sections: Sections, states: int) -> dict[int, str]:
    """Read the lines that hold a state and its name. A name may contain `#`. Any other line is passed over."""
    matches = (re.fullmatch(r"([0-9]{1,3})\s+(.+)", line.text) for line in sections.get("@NAMES", []))
    return {int(match[1]): match[2] for match in matches if match and int(match[1]) < states}


def _read_colours(sections: Sections, states: int) -> dict[int, Colour]:
    """Read the lines that hold a state and its colour, or the two ends of a gradient. Any other is passed over."""
    colours: dict[int, Colour] = {}
    for line in _without_comments(sections.get("@COLORS", [])):
        words = re.findall(r"\w+|\S", line.text)
        numbers = [int(word) for word in takewhile(re.compile("[0-9]{1,3}").fullmatch, words)]
        if len(numbers) >= 6:
            colours |= _gradient(numbers[:3], numbers[3:6], states)
        elif len(numbers) >= 4 and numbers[0] < states:
            colours[numbers[0]] = _colour(numbers[1:4])
    return colours


def _gradient(first: list[int], last: list[int], states: int) -> dict[int, Colour]:
    """Colour the states from 1 up, evenly from the first colour to the last."""
    colours = {}
    for state in range(1, states):
        share = (state - 1) / max(states - 2, 1)
        colours[state] = _colour(round(start + share * (end - start)) for start, end in zip(first, last, strict=True))
    return colours


def _colour(parts: Iterable[int]) -> Colour:
    red, green, blue = (min(part, 255) for part in parts)
    return red, green, blue
