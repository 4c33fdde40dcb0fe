"""This module finds the fate of a pattern that is proved to copy itself for ever."""

from hashlife.analysis.context import Context
from hashlife.analysis.fates.interface import Fate, Look, Prover
from hashlife.analysis.proofs.replicators import replicator_period
from hashlife.analysis.report import phrases
from hashlife.analysis.report.results import Classification, Lifespan

_LATE = 1 << 13
"""Replicators are rare, and most patterns have settled by this generation, so the test waits until then."""


class ReplicatorProver(Prover):
    """This prover tests the pattern's first generations, once."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._has_tried = False

    def attempt(self, look: Look) -> Fate | None:
        if self._has_tried or not (look.is_last or look.generation >= _LATE):
            return None
        self._has_tried = True
        period = replicator_period(self.context)
        return Replicating(self.context, period) if period else None


class Replicating(Fate):
    """The pattern becomes two copies of itself in every `period`, and copies that meet cancel."""

    def __init__(self, context: Context, period: int) -> None:
        super().__init__(context)
        self.period = period

    def lifespan(self) -> Lifespan:
        time = phrases.counted(self.period, "generation")
        reason = f"it is proved to grow without bound, as a replicator which copies itself in {time}"
        return Lifespan("grows", True, reason)

    def classification(self) -> Classification:
        return Classification("V", "replicator", True, f"replicator, class V, period {self.period}", self.period)
