"""This lists every automaton beside Life. Pictures and the viewer know of them only from here."""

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
"""This is the result of `hl.ant`, `hl.worm` or `hl.polygon`."""

BY_KIND: dict[str, Callable[..., Automaton]] = {"ant": AntAutomaton, "worm": WormAutomaton, "polygon": PolygonAutomaton}
"""Each of these makes an automaton from a rule as text, or from nothing for its default rule."""
BY_RUN: dict[type, Callable[[Any], tuple[Automaton, int]]] = {
    AntRun: replay_ant,
    WormRun: replay_worm,
    PolygonRun: replay_polygons,
}
"""For each class of run, this gives the automaton that replays a run, and the last time that is worth showing."""
