"""Read the @TREE section of a rule file, or a bare `.tree` file.

After three settings, each line is a node: its level, and then an entry for each state of the cell that it looks at.
At level 1 the entries are results. Higher up they are the numbers of earlier nodes, from 0. The root comes last.
"""

import re
from collections.abc import Sequence

from hashlife.rules.file_lines import Definition, FileLine, number_in, split_settings
from hashlife.rules.table import Cases, Tree
from hashlife.rules.transitions import MOST_STATES

_SETTINGS = ("num_states", "num_neighbors", "num_nodes")

_CORNERS = ((-1, -1), (1, -1), (-1, 1), (1, 1))
_SIDES_AND_CENTRE = ((0, -1), (-1, 0), (1, 0), (0, 1), (0, 0))
_NEIGHBOURHOODS = {4: _SIDES_AND_CENTRE, 8: _CORNERS + _SIDES_AND_CENTRE}
"""These are the cells in the order in which a tree looks at them, by the number of neighbours."""
_NODE = re.compile(r"[0-9](?:\s+[0-9]+){2,}")
_MOST_NODES = 10**8
"""Golly has this limit. The limit on a file's size is reached long before it."""


def read_tree(lines: Sequence[FileLine]) -> Definition:
    """Read a tree from lines that have neither comments nor blanks."""
    settings, node_lines = split_settings(lines, _SETTINGS)
    states = number_in(settings["num_states"], "num_states", 2, MOST_STATES)
    neighbourhood = _NEIGHBOURHOODS.get(number_in(settings["num_neighbors"], "num_neighbors", 4, 8))
    if not neighbourhood:
        raise settings["num_neighbors"].error("num_neighbors must be 4 or 8")

    count = number_in(settings["num_nodes"], "num_nodes", 1, _MOST_NODES)
    if not any(_NODE.fullmatch(line.text) for line in node_lines[count:]):
        del node_lines[count:]  # Anything after the last node is talk, as in a forum post.
    if len(node_lines) != count:
        raise settings["num_nodes"].error(f"num_nodes is {count}, but {len(node_lines)} follow")

    tree = _read_nodes(node_lines, states, len(neighbourhood))
    used = [line for line in lines if line.number <= node_lines[-1].number]
    return Definition(states, Cases(neighbourhood, tree=tree), used)


def _read_nodes(lines: Sequence[FileLine], states: int, root_level: int) -> Tree:
    """Check the nodes, and make those that are equal one."""
    distinct: dict[tuple[int, tuple[int, ...]], int] = {}
    places: list[int] = []  # For each line so far, the place of its node among the distinct ones.
    levels: list[int] = []
    for line in lines:
        if not re.fullmatch(rf"[0-9](?:\s+[0-9]{{1,9}}){{{states}}}", line.text):
            raise line.error(f"a node must be its level and {states} numbers")
        level, *entries = map(int, line.text.split())
        if level == 1:
            if max(entries) >= states:
                raise line.error(f"there is no state {max(entries)}")
        elif max(entries) >= len(levels) or any(levels[entry] != level - 1 for entry in entries):
            raise line.error("a node must refer to earlier nodes of the level below")
        else:
            entries = [places[entry] for entry in entries]
        places.append(distinct.setdefault((level, tuple(entries)), len(distinct)))
        levels.append(level)
    if levels[-1] != root_level:
        raise lines[-1].error(f"the last node must have level {root_level}")
    nodes = [entries for _, entries in distinct]
    return nodes[: places[-1] + 1]
