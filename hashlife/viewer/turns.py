"""The engine takes one step at a time. So that one tab's long step does not stall the rest, it lets theirs in.

Waiting work runs inside the progress reports of the work that has the engine, where stepping is allowed.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

from hashlife.runtime.budget import Budget, CancelledError

Value = TypeVar("Value")

_LONG_SECONDS = 0.25
_POLL_SECONDS = 0.01


class Turns:
    def __init__(self) -> None:
        self._engine = threading.Lock()
        self._waiting: deque[tuple[Future[Any], Callable[[Budget], Any], Budget]] = deque()

    def take(self, work: Callable[[Budget], Value], budget: Budget) -> Value:
        """Cancelling the budget ends the wait too."""
        future: Future[Value] = Future()
        self._waiting.append(entry := (future, work, budget))
        while not future.done():
            if self._engine.acquire(timeout=_POLL_SECONDS):
                try:
                    if self._withdraw(entry):
                        self._run(*entry)
                finally:
                    self._engine.release()
            elif budget.is_due and self._withdraw(entry):
                raise CancelledError("cancelled")
        return future.result()

    def _withdraw(self, entry: tuple[Future[Any], Callable[[Budget], Any], Budget]) -> bool:
        with suppress(ValueError):
            self._waiting.remove(entry)
            return True
        return False

    def _run(self, future: Future[Any], work: Callable[[Budget], Any], budget: Budget) -> None:
        long_from = time.monotonic() + _LONG_SECONDS

        def let_others_in(done: int, _total: int) -> None:
            budget.report(done)
            for entry in self._waiting.copy() if time.monotonic() > long_from else ():
                if self._withdraw(entry):
                    self._run(*entry)

        try:
            budget.report(0)
            future.set_result(work(Budget(progress=let_others_in, seconds_per_report=0.03)))
        except Exception as error:
            future.set_exception(error)
