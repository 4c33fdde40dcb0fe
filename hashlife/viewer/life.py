"""This module keeps the Life pattern of a tab: the document on show, and those that Undo and Redo lead to."""

from dataclasses import dataclass, field

from hashlife.analysis.body import body_box
from hashlife.automata.interface import Automaton
from hashlife.pattern import Pattern, tree_of
from hashlife.render.density import Pixels
from hashlife.render.framing import View
from hashlife.render.images import LIFE_PALETTE, Palette, enlarged, palette_of, tree_pixels
from hashlife.runtime.budget import Budget
from hashlife.viewer.history import MOST_PATTERNS_HELD, Advance, History, room_for_undo
from hashlife.viewer.storage import File
from hashlife.viewer.versions import Edit, Timeline, Version
from hashlife_rle.tree.box import Box

_SECONDS_OF_WORK = 10
"""A step that took longer than this is one that the user would not like to wait for again."""


@dataclass(eq=False)
class OpenDocument:
    """This is a document that a tab is working on."""

    history: History
    name: str
    file: File = field(default_factory=File)
    is_work: bool = False
    """This says whether it holds anything that could not simply be loaded again. If so, no other document takes its
    file.
    """


@dataclass(frozen=True)
class _Load:
    """This is the step from one document to the next, which Undo and Redo can take again."""

    before: OpenDocument
    version_before: Version
    selection_before: Box | None
    after: OpenDocument


class LifeAutomaton(Automaton):
    """This is a pattern with its history, as the viewer shows it.

    Undo goes back through the document's own history. From its first version, it goes on to the document that this tab
    showed before.
    """

    kind = "life"
    levels = (0, 20_100)
    """The coarsest level shows all the coordinates that a pattern can have."""

    def __init__(self, document: OpenDocument) -> None:
        self.document = document
        self.selection: Box | None = None
        """This is the page's selection. Each action begins by setting it, and some change it."""
        self._loads: list[_Load] = []
        self._undone_loads: list[_Load] = []
        self._browsed: OpenDocument | None = None
        """This is the last document that was left without having become work."""

    @property
    def timeline(self) -> Timeline:
        return self.document.history.timeline

    @property
    def pattern(self) -> Pattern:
        return self.timeline.pattern

    @property
    def rule(self) -> str:  # type: ignore[override]
        return str(self.pattern.rule)

    @property
    def palette(self) -> Palette:  # type: ignore[override]
        """Return the rule's own colours. There are none for two states, where the page follows its theme."""
        palette = palette_of(self.pattern.rule)
        return () if palette is LIFE_PALETTE else palette

    @property
    def time(self) -> int:
        return self.pattern.generation

    @property
    def first_time(self) -> int:
        return self.document.history.first_generation

    @property
    def can_undo(self) -> bool:
        return self.timeline.present.parent is not None or bool(self._loads)

    @property
    def can_redo(self) -> bool:
        return bool(self.timeline.future) or self._is_before_undone_load()

    def go_to(self, time: int, budget: Budget, is_playing: bool = False) -> None:
        """Go to a generation, as one step of Undo. A row of steps that are `is_playing` counts as one."""
        if time == self.time:
            return
        history = self.document.history
        history.go_to(time, advance_within(budget), self.selection, is_playing)
        self._undone_loads.clear()
        if budget.elapsed > _SECONDS_OF_WORK:
            history.keep_present_cells()
            self.document.is_work = True

    def edit(self, pattern: Pattern, action: str, selection: Box | None) -> None:
        """Replace the cells or the rule, as one step of Undo that leaves the given selection."""
        self.document.history.edit(pattern, action, self.selection, selection)
        self.selection = selection
        self._undone_loads.clear()
        if tree_of(pattern).root:  # Choosing a rule for a blank grid is not yet work.
            self.document.is_work = True

    def revisit(self, edit: Edit) -> None:
        """Show the pattern of an earlier edit, as one step of Undo."""
        self.document.history.revisit(edit, self.selection)
        self.selection = None
        self._undone_loads.clear()

    def load(self, pattern: Pattern, action: str, is_work: bool = False) -> None:
        """Begin a new document with a pattern, as one step of Undo."""
        document = OpenDocument(History(Timeline.beginning_with(pattern, action)), pattern.name or "")
        self._loads.append(_Load(self.document, self.timeline.present, self.selection, document))
        self._undone_loads.clear()
        self._forget_old_loads()
        self._show(document)
        document.is_work = is_work
        self.selection = None

    def resume(self, document: OpenDocument) -> None:
        """Show a stored document. Undo and Redo then follow its own history alone."""
        self.document = document
        self.selection = None
        self._browsed = None
        self._loads.clear()
        self._undone_loads.clear()

    def undo(self, advance: Advance) -> None:
        if self.timeline.present.parent is not None:
            self.selection = self.document.history.undo(advance)
        elif self._loads:
            load = self._loads.pop()
            self._undone_loads.append(load)
            self._show(load.before)
            self.selection = load.selection_before

    def redo(self, advance: Advance) -> None:
        if self._is_before_undone_load():
            load = self._undone_loads.pop()
            self._loads.append(load)
            self._show(load.after)
            self.selection = None
        elif self.timeline.future:
            self.selection = self.document.history.redo(advance)

    def facts(self) -> dict[str, int | str]:
        return {"Population": self.pattern.population}

    def box(self) -> Box:
        pattern = self.pattern
        return body_box(tree_of(pattern), pattern.rule)

    def pixels(self, view: View) -> Pixels:
        return pixels_of(self.pattern, view)

    def _is_before_undone_load(self) -> bool:
        """Tell whether the next step of Redo is to load another document again."""
        return bool(self._undone_loads) and self._undone_loads[-1].version_before is self.timeline.present

    def _show(self, arriving: OpenDocument) -> None:
        """Put another document on show.

        So that browsing leaves no trail of files, one that is not work takes over the file of the last such. The two
        swap their files, so no two documents ever write to the same one.
        """
        leaving = self.document
        if not leaving.is_work:
            self._browsed = leaving
        browsed = self._browsed
        if browsed and not browsed.is_work and not arriving.is_work:
            browsed.file, arriving.file = arriving.file, browsed.file
        leaving.history.release_all()
        self.document = arriving

    def _forget_old_loads(self) -> None:
        """Let Undo reach back only as many documents as fit in memory. Any work in the others is on the disk."""
        room = room_for_undo()
        for count, load in enumerate(reversed(self._loads)):
            room -= tree_of(load.before.history.timeline.pattern).nbytes
            if count >= 2 and (room < 0 or count == MOST_PATTERNS_HELD):
                del self._loads[:-count]
                return


def advance_within(budget: Budget) -> Advance:
    """Return a way to run a pattern that reports to a budget, and so can be cancelled."""

    def advance(pattern: Pattern, generations: int) -> Pattern:
        later = pattern.advance(generations, progress=budget.report)
        tree_of(later)  # This copies the cells out of the engine, so that frames and storing never wait for it.
        return later

    return advance


def pixels_of(pattern: Pattern, view: View) -> Pixels:
    """Draw a view of a pattern, as places in its palette."""
    return enlarged(tree_pixels(tree_of(pattern), pattern.rule, view.level, view.window), view.zoom)
