"""A tab also has an ant, a worm and a polygon game. Each keeps its own run while another is on show."""

import secrets
from collections.abc import Mapping
from dataclasses import replace

from hashlife.automata.interface import Automaton
from hashlife.automata.polygon.picture import PolygonAutomaton
from hashlife.automata.polygon.run import polygon, random_polygons
from hashlife.automata.registry import BY_KIND
from hashlife.runtime.budget import Budget
from hashlife.viewer.documents import AutomatonRun
from hashlife.viewer.messages import RequestError

# Documents store only the seed of a random start, so these must never change.
_RANDOM_WIDTH = 96
_RANDOM_HEIGHT = 64
_RANDOM_DENSITY = 0.02


class OtherAutomata:
    """This makes each automaton when it is first shown, and records how far it has run."""

    def __init__(self, runs: Mapping[str, AutomatonRun]) -> None:
        self.runs = dict(runs)
        """It is replaced at each change, and never altered, so another thread can store it."""
        self._made: dict[str, Automaton] = {}

    def get(self, kind: str, budget: Budget) -> Automaton:
        """Return the automaton of a kind. The first time, it is run to where it was, which may take long."""
        if kind not in self._made:
            run = self.runs.get(kind, AutomatonRun())
            automaton = _make(kind, run)
            automaton.go_to(run.time, budget)
            self._remember(automaton, run)
        return self._made[kind]

    def restart(self, kind: str, rule: str | None = None, is_random: bool = False) -> Automaton:
        """Begin again: under another rule, from a random start, or else from the standard start."""
        run = AutomatonRun(rule=rule, seed=secrets.randbits(32) if is_random else None)
        automaton = _make(kind, run)
        self._remember(automaton, run)
        return automaton

    def note_progress(self, automaton: Automaton) -> None:
        """Record the time that an automaton has reached."""
        run = replace(self.runs[automaton.kind], rule=automaton.rule, time=automaton.time)
        self.runs = self.runs | {automaton.kind: run}

    def _remember(self, automaton: Automaton, run: AutomatonRun) -> None:
        self._made[automaton.kind] = automaton
        self.runs = self.runs | {automaton.kind: run}


def _make(kind: str, run: AutomatonRun) -> Automaton:
    """Return an automaton at the beginning of a run."""
    if kind not in BY_KIND:
        raise RequestError("that is not one of the other automata")
    if kind == "polygon" and run.seed is not None:
        start = random_polygons(_RANDOM_WIDTH, _RANDOM_HEIGHT, seed=run.seed, density=_RANDOM_DENSITY)
        return PolygonAutomaton(run=polygon(start, generations=0))
    if run.rule is None:
        return BY_KIND[kind]()
    return BY_KIND[kind](run.rule)
