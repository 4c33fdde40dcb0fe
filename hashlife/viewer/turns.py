"""Share the engine between tabs.

The engine takes one step at a time. So that one long step does not stall everything else, it lets other work in: what
is waiting runs inside the progress reports of the work that has the engine, where stepping is allowed.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from hashlife.runtime.budget import Budget, CancelledError

Value = TypeVar("Value")

_LONG_SECONDS = 0.25
"""Work lets others in only after this long. Shorter work is about to end anyway."""
_POLL_SECONDS = 0.01
"""Whoever waits looks this often whether its work was done for it, or cancelled."""
_SECONDS_PER_REPORT = 0.03
"""Long work stops this often to let others in, which is often enough for another tab to play smoothly."""


@dataclass(eq=False)
class _Turn(Generic[Value]):
    """Some work that wants the engine."""

    work: Callable[[Budget], Value]
    budget: Budget
    result: Future[Value] = field(default_factory=Future)


class Turns:
    """The queue for the engine."""

    def __init__(self) -> None:
        self._engine = threading.Lock()
        self._waiting: deque[_Turn[Any]] = deque()

    def take(self, work: Callable[[Budget], Value], budget: Budget) -> Value:
        """Do some work when the engine can be had, and return its result. Cancelling the budget ends the wait too."""
        turn = _Turn(work, budget)
        self._waiting.append(turn)
        while not turn.result.done():
            if self._engine.acquire(timeout=_POLL_SECONDS):
                try:
                    if self._withdraw(turn):
                        self._run(turn)
                finally:
                    self._engine.release()
            elif budget.is_due and self._withdraw(turn):  # A budget without a listener is due only when cancelled.
                raise CancelledError("cancelled")
        return turn.result.result()

    def _withdraw(self, turn: _Turn[Any]) -> bool:
        """Take a turn out of the queue. Of the threads that try this, exactly one gets True."""
        try:
            self._waiting.remove(turn)
        except ValueError:
            return False
        return True

    def _run(self, turn: _Turn[Any]) -> None:
        """Do a turn's work on this thread, which has the engine, and hand the outcome to whoever waits for it."""
        long_from = time.monotonic() + _LONG_SECONDS

        def let_others_in(done: int, _total: int) -> None:
            turn.budget.report(done)
            if time.monotonic() < long_from:
                return
            for other in self._waiting.copy():
                if self._withdraw(other):
                    self._run(other)

        try:
            turn.budget.report(0)
            value = turn.work(Budget(progress=let_others_in, seconds_per_report=_SECONDS_PER_REPORT))
        except Exception as error:
            turn.result.set_exception(error)
        else:
            turn.result.set_result(value)
