"""Every automaton beside Life. Pictures and the viewer know of them only from here."""

from collections.abc import Callable
from typing import Any

from hashlife.automata.ant.picture import AntAutomaton, replay_ant
from hashlife.automata.ant.run import AntRun
from hashlife.automata.interface import Automaton
from hashlife.automata.polygon.picture import PolygonAutomaton, replay_polygons
from hashlife.automata.polygon.run import PolygonRun
from hashlife.automata.worm.picture import WormAutomaton, replay_worm
from hashlife.automata.worm.run import WormRun

AutomatonRun = AntRun | WormRun | PolygonRun

BY_KIND: dict[str, Callable[..., Automaton]] = {"ant": AntAutomaton, "worm": WormAutomaton, "polygon": PolygonAutomaton}
"""Each takes a rule as text, or nothing."""
BY_RUN: dict[type, Callable[[Any], tuple[Automaton, int]]] = {
    AntRun: replay_ant,
    WormRun: replay_worm,
    PolygonRun: replay_polygons,
}
"""Each gives the automaton that made a run, and the last time worth showing."""
