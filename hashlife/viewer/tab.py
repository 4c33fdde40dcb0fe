"""What one browser tab works on: its own pattern, history and runs, which no other tab sees or stops."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from hashlife.automata.interface import Automaton
from hashlife.automata.polygon.picture import PolygonAutomaton
from hashlife.automata.polygon.run import polygon, random_polygons
from hashlife.automata.registry import BY_KIND
from hashlife.errors import ArgumentError, RuleError
from hashlife.geometry.nearest import nearest_cell
from hashlife.pattern import full_bounds_of, live_tree_of, tree_of
from hashlife.runtime.budget import Budget
from hashlife.runtime.quantities import parse_count, signed_count_of, within_limit
from hashlife.viewer import inspection
from hashlife.viewer.autosave import Autosave
from hashlife.viewer.editor import EDITS, Editor
from hashlife.viewer.history import History, Version
from hashlife.viewer.life import LifeAutomaton
from hashlife.viewer.messages import Message, box_of, cell_of, integer, texts
from hashlife.viewer.showing import state_of
from hashlife.viewer.storage import Document, File, Run, checked_views
from hashlife.viewer.turns import Turns
from hashlife_rle.digits import to_text
from hashlife_rle.tree.box import ONE_CELL

Opener = Callable[[str, "Tab"], tuple[File, Document]]


def _automaton(kind: str, run: Run) -> Automaton:
    if kind == "polygon" and run.seed is not None:
        return PolygonAutomaton(run=polygon(random_polygons(96, 64, seed=run.seed, density=0.02), generations=0))
    return BY_KIND[kind](*[] if run.rule is None else [run.rule])


def _version(file: File, document: Document) -> Version:
    return Version(file, (document.start,), document.pattern, is_work=file.stamp is not None)


class Tab:
    """One action runs at a time. Frames are drawn beside it, from the last finished state."""

    def __init__(self, file: File, document: Document, autosave: Autosave, turns: Turns, opener: Opener) -> None:
        self._autosave, self._turns, self._opener = autosave, turns, opener
        self.life = LifeAutomaton(_version(file, document))
        self.editor, self._objects = Editor(self.life), inspection.Objects()
        self._runs: dict[str, Run]
        self.views: dict[str, Message]
        self._take_runs(document)
        self._acting, self._keeping = threading.Lock(), threading.Lock()
        self._budget = self._pointing = Budget()
        self.serial, self._cancelled = 0, -1
        """The page numbers its actions, so a cancel also catches one that it overtakes."""
        self._is_changed = False
        self._long_actions: dict[str, Callable[[Message, Budget], Message | None]] = {
            "step": self._step,
            "go": lambda message, budget: self._go_to(parse_count(str(message["time"])), budget),
            "reset": self._reset,
            "box": self._box,
            "switch": self._switch,
            "restart": self._restart,
            "nearest": self._nearest,
            "place_of": lambda message, _: {"cell": texts(signed_count_of(str(message[axis]), axis) for axis in "xy")},
            "examine": lambda _, budget: {"found": inspection.examined(self.life.version.starts[-1], budget)},
            "locate": self._locate,
            "copies": lambda message, _: inspection.copies(
                self.life.pattern, box_of(message["box"]), box_of(message["view"])
            ),
        }

    @property
    def file(self) -> File:
        return self.life.version.file

    @property
    def document(self) -> Document:
        version = self.life.version
        return Document(version.starts[-1], version.pattern, self.kind, self._runs, self.views)

    def state(self) -> Message:
        return state_of(self.automaton, self.life) | {"document": self.file.name}

    def act(self, name: str, message: Message, serial: int) -> Message:
        with self._acting:
            self._budget, self.serial = Budget(), serial
            self._pointing.cancel()
            if serial <= self._cancelled:
                self._budget.cancel()
            if name == "resume":
                return self._resume(str(message["document"])) | {"state": self.state()}
            version, runs = self.life.version, self._runs
            try:
                reply = self._dispatch(name, message)
            finally:
                self._note_changes(version, runs, is_urgent=name != "step")
            return (reply or {}) | {"state": self.state()}

    def cancel(self, serial: int | None = None) -> None:
        """Stop the actions up to that one, or else all. Edits are quick, and are never stopped."""
        self._cancelled = max(self._cancelled, 1 << 62 if serial is None else serial)
        self._pointing.cancel()
        if self.serial <= self._cancelled:
            self._budget.cancel()

    def look(self, views: Message) -> None:
        self.views = self.views | checked_views(views)
        self._keep(is_urgent=False)

    def object_at(self, message: Message) -> Message | None:
        """It gives way to any action, and to the next such question."""
        self._pointing.cancel()
        self._pointing = budget = Budget()
        place = (*cell_of(message["cell"]), min(max(integer(message["reach"]), 0), 16))
        try:
            return self._turns.take(partial(self._objects.at, self.life.pattern, *place), budget)
        except RuleError:  # Objects are known only under rules of two states.
            return None

    def _dispatch(self, name: str, message: Message) -> Message | None:
        if name == "state":
            return None
        if name in self._long_actions:
            return self._turns.take(partial(self._long_actions[name], message), self._budget)
        if self.automaton is not self.life:
            raise ArgumentError("only a pattern can be edited; switch to Life first")
        reply: Message | None = EDITS[name](self.editor, message)
        return reply

    def _note_changes(self, version: Version, runs: dict[str, Run], is_urgent: bool) -> None:
        automaton = self.automaton
        if automaton is not self.life:
            run = replace(self._runs[automaton.kind], rule=automaton.rule, time=automaton.time)
            self._runs = self._runs | {automaton.kind: run}
        if version is not self.life.version or runs != self._runs:
            self._is_changed = True
            self._keep(is_urgent)

    def _keep(self, is_urgent: bool) -> None:
        """What was only opened, or is still blank, is not worth a place among the documents."""
        with self._keeping:
            version, document = self.life.version, self.document
            is_blank = not tree_of(document.start).root and not any(run.time for run in document.runs.values())
            is_worth_keeping = self._is_changed and (version.file.stamp or version.is_work or not is_blank)
            if is_worth_keeping and document.pattern is version.pattern:  # Or else an action is about to keep it.
                self._autosave.keep(version.file, document, is_urgent)

    def _take_runs(self, document: Document) -> None:
        """The page then asks to switch to `kind`, which may take long."""
        self.kind, self._runs, self.views = document.kind, dict(document.runs), dict(document.views)
        self.automaton: Automaton = self.life
        self._automata: dict[str, Automaton] = {"life": self.life}

    def _resume(self, name: str) -> Message:
        file, document = self._opener(name, self)
        with self._keeping:
            self.life.history, self._is_changed = History(_version(file, document)), False
            self._take_runs(document)
        return {"kind": self.kind, "views": self.views}

    def _switch(self, message: Message, budget: Budget) -> None:
        kind = message["kind"]
        if kind not in self._automata:
            run = self._runs.get(kind, Run())
            (automaton := _automaton(kind, run)).go_to(run.time, budget)
            self._automata[kind], self._runs = automaton, self._runs | {kind: run}
        self.automaton, self.kind = self._automata[kind], kind
        self._keep(is_urgent=False)

    def _restart(self, message: Message, _: Budget) -> None:
        """Under another rule, or else from a random start."""
        kind, run = (
            self.automaton.kind,
            Run(str(message["rule"])) if "rule" in message else Run(seed=secrets.randbits(32)),
        )
        self.automaton = self._automata[kind] = _automaton(kind, run)
        self._runs = self._runs | {kind: run}

    def _go_to(self, time: int, budget: Budget, is_playing: bool = False) -> Message | None:
        if self.automaton is not self.life:
            self.automaton.go_to(time, budget)
            return None
        edited_at = self.life.version.starts[-1].generation
        self.life.go_to(time, budget, is_playing)
        if time < edited_at:
            return {"notice": f"This is before your edit at generation {to_text(edited_at)}. Undo brings it back."}
        return None

    def _step(self, message: Message, budget: Budget) -> Message | None:
        time = within_limit(self.automaton.time + integer(message["by"]), "generations")
        return self._go_to(max(time, self.life.first_time if self.automaton is self.life else 0), budget, True)

    def _reset(self, _: Message, budget: Budget) -> Message | None:
        """To the last edit before now."""
        starts = [start.generation for start in self.life.version.starts] if self.automaton is self.life else [0]
        return self._go_to(max((time for time in starts if time < self.automaton.time), default=starts[0]), budget)

    def _box(self, message: Message, _: Budget) -> Message:
        whole = full_bounds_of(self.life.pattern) if message.get("whole") and self.automaton is self.life else None
        return {"box": texts(whole or self.automaton.box())}

    def _nearest(self, message: Message, budget: Budget) -> Message:
        """To a cell, or without one to the corner of the pattern that is furthest from the origin."""
        if self.automaton is not self.life:
            return {"cell": texts(self.automaton.focus or (0, 0))}
        box = self.life.pattern.bounds or ONE_CELL
        corner = max(box.x, box.right, key=abs), max(box.y, box.bottom, key=abs)
        x, y = cell_of(message["cell"]) if message["cell"] else corner
        if not (cell := nearest_cell(live_tree_of(self.life.pattern), x, y, budget)):
            raise ArgumentError("there are no live cells")
        return {"cell": texts(cell)}

    def _locate(self, message: Message, budget: Budget) -> Message:
        """An object of the census is there only once the pattern has settled."""
        self.life.go_to(max(integer(message["time"]), self.life.time), budget)
        return {"boxes": self._objects.boxes_of(self.life.pattern, str(message["apgcode"]), budget)}
