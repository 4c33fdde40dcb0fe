"""Share the memory cap between the solvers of several questions."""

from collections.abc import Generator

from hashlife.errors import MemoryCapError
from hashlife.predecessors.memory_watch import MemoryWatch
from hashlife.predecessors.questions import SolverQuestion
from hashlife.runtime.limits import memory_cap

_FIRST_TURN = 32
"""A solver may at first keep its memory for so many slices while another waits. That is about three seconds."""


class Solvers:
    """This runs as many solvers as fit under the cap together.

    If they do not all fit, they take turns. A solver starts afresh at each turn, so each turn is twice as long as the
    last.
    """

    def __init__(self) -> None:
        self._running: dict[SolverQuestion, Generator[bool | None, None, None]] = {}
        self._queue: list[SolverQuestion] = []
        self._room = memory_cap()
        """The estimates of the running solvers may add up to so many bytes."""
        self._turn = _FIRST_TURN
        self._slices_waited = 0
        self.watch = MemoryWatch()

    def work(self, question: SolverQuestion) -> bool | None:
        """Do a slice of work on a question if it is that one's turn. Return its verdict, or None if it has none yet."""
        if question not in self._running and not self._admit(question):
            return None
        verdict = next(self._running[question])
        if self._queue:
            self._slices_waited += 1
        if verdict is None and self.watch.is_over_cap:
            self._make_room_for(question)
        return verdict

    def drop(self, question: SolverQuestion) -> None:
        """Free a question's solver, and take it out of the queue."""
        if question in self._queue:
            self._queue.remove(question)
        if question in self._running:
            self._running.pop(question).close()

    def keep_only(self, question: SolverQuestion | None) -> None:
        """Free every solver but that question's."""
        for other in list(self._running):
            if other is not question:
                self.drop(other)

    @property
    def _estimated_bytes(self) -> int:
        return sum(question.nbytes for question in self._running)

    def _admit(self, question: SolverQuestion) -> bool:
        """Start a solver for the question if it is first in the queue, and there is room or its turn has come."""
        if question not in self._queue:
            self._queue.append(question)
        if question is not self._queue[0]:
            return False
        if self._running and self._estimated_bytes + question.nbytes > self._room:
            if self._slices_waited < self._turn:
                return False
            self.keep_only(None)
            self._turn *= 2
        self._queue.remove(question)
        self._running[question] = question.ask()
        self._slices_waited = 0
        return True

    def _make_room_for(self, question: SolverQuestion) -> None:
        """Stop the other solvers, which have outgrown their estimates, and never let as many run together again."""
        if len(self._running) == 1:
            raise MemoryCapError("what the solver has learnt does not fit under the memory cap")
        self._room = self._estimated_bytes - 1
        self.keep_only(question)
        self.watch.accept_present_size()
