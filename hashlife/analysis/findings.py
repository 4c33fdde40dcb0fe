"""Search a pattern's future once, and put what is found as a lifespan or as a class."""

import math
from collections import Counter
from dataclasses import replace

from hashlife.analysis.context import Context
from hashlife.analysis.objects import periods
from hashlife.analysis.objects.objects import Objects
from hashlife.analysis.objects.segment import Segmenter
from hashlife.analysis.objects.unwrapping import unwrap
from hashlife.analysis.proofs.growth import Growth
from hashlife.analysis.proofs.lifespan import find_lifespan
from hashlife.analysis.proofs.replicators import Replicator
from hashlife.analysis.proofs.trend import Trend
from hashlife.analysis.report import naming, phrases
from hashlife.analysis.report.census import count_objects, most_common_first
from hashlife.analysis.report.results import Classification, Lifespan
from hashlife.analysis.report.streams import Source, sources_of
from hashlife.analysis.search import Fate, ash_at, follow
from hashlife.errors import LimitError
from hashlife.geometry.boolean import combine, without
from hashlife.runtime.budget import OutOfBudgetError
from hashlife.runtime.lazy import lazy
from hashlife_rle.tree import measure


def lifespan_given_bound(context: Context, bound: int) -> int | None:
    """Quicker if the pattern has settled by generation `bound`, and just as sure if it has not."""
    if ash := ash_at(Segmenter(context), bound):
        return find_lifespan(context, ash)
    found = Findings(Context(context.start, context.rule, context.limit, engine=context.engine))
    return found.settled_at if isinstance(found.fate, Objects) else None


class Findings:
    def __init__(self, context: Context, proved: Growth | None = None) -> None:
        self.context, self.segmenter = context, Segmenter(context)
        self.fate: Fate = None
        self.settled_at, self.obstacle = 0, ""
        try:
            fate = proved or follow(self.segmenter)
            self.settled_at = find_lifespan(context, fate) if isinstance(fate, Objects) else 0
            self.fate = fate
        except OutOfBudgetError:
            pass
        except LimitError as error:
            if not context.examined:
                raise
            self.obstacle = f", and then {error}"
        context.budget.work = math.inf  # What is left to do is bounded.
        context.budget.finish()

    @lazy
    def plane_ash(self) -> tuple[Segmenter, Objects] | None:
        assert isinstance(self.fate, Objects)
        context, grid = self.context, self.context.rule.grid
        if not context.is_life_like:
            return None
        return unwrap(context, grid, context.state_at(self.settled_at)) if grid else (self.segmenter, self.fate)

    def lifespan(self) -> Lifespan:
        if isinstance(self.fate, Objects):
            population = measure.population(self.context.state_at(self.settled_at))
            verb = "it settles" if population else "it dies"
            reason = f"{verb} after {phrases.counted(self.settled_at, 'generation')}"
            counts = count_objects(*self.plane_ash) if self.plane_ash else None
            return Lifespan("settles", True, reason, self.settled_at, population, counts, naming.names_of(counts))
        examined = phrases.counted(self.context.examined * self.context.unit, "generation")
        if isinstance(self.fate, Growth):
            return Lifespan("grows", True, f"it is proved to grow for ever, {self._how_it_grows(self.fate)}")
        if isinstance(self.fate, Replicator):
            every = phrases.counted(self.fate.period, "generation")
            return Lifespan(
                "grows", True, f"it is proved to grow without bound, as a replicator which copies itself in {every}"
            )
        if isinstance(self.fate, Trend):
            return Lifespan("grows", False, f"{phrases.growth(self.fate)}; observed after {examined}, not proved")
        return Lifespan("undecided", False, f"no fate was found in {examined}{self.obstacle}")

    def classification(self) -> Classification:
        if isinstance(self.fate, Growth):
            return self._growth(self.fate)
        if isinstance(self.fate, Replicator):
            return Classification(
                "V", "replicator", True, f"replicator, class V, period {self.fate.period}", self.fate.period
            )
        if isinstance(self.fate, Objects):
            if not self.settled_at and len(self.fate.by_velocity) <= 1:
                return self._periodic(self.fate)
            if not self.settled_at:
                return Classification("V", "settles", True, "objects moving apart, class V, lifespan 0", lifespan=0)
            kind = "settles" if len(self.fate) else "dies"
            if self.context.unit > 1:  # Only every other generation is known.
                within = phrases.counted(self.settled_at * self.context.unit, "generation")
                return Classification("V", kind, True, f"unstable, class V, {kind} within {within}")
            words = f"unstable, class V, {kind} after {phrases.counted(self.settled_at, 'generation')}"
            if len(self.fate) and self.plane_ash:
                words += f" into {phrases.listing(count_objects(*self.plane_ash))}"
            return Classification("V", kind, True, words, lifespan=self.settled_at)
        reason = self.lifespan().reason
        if isinstance(self.fate, Trend):
            kind = "quadratic growth" if self.fate.degree == 2 else "linear growth"
            return Classification("V", kind, False, f"{kind}, class V, {reason}")
        return Classification("VI", "unknown", False, f"unstable, class VI, {reason}")

    def _periodic(self, objects: Objects) -> Classification:
        grid, context = self.context.rule.grid, self.context
        # A torus looks the same from everywhere, so a ship is still a ship there.
        if grid and grid.kind == "T" and self.plane_ash and len(self.plane_ash[1].by_velocity) == 1:
            context, objects = self.plane_ash[0].context, self.plane_ash[1]
        period = math.lcm(*(shape.period for shape in objects.shapes))
        if len(objects) > 1:  # Objects may take each other's places before each is back in its own.
            start = objects.cells_at(0).from_first()
            period = periods.least_period(period, lambda time: objects.cells_at(time).from_first().same_as(start))
        dx, dy = (int(part * period) for part in next(iter(objects.by_velocity), (0, 0)))
        moves, code, period = bool(dx or dy), None, period * context.unit if len(objects) else period
        if context.is_life_like and not context.rule.grid:
            code = naming.code_of(objects.cells_at, period, moves, measure.population(self.context.start), context.rule)
        found = Classification("I", "still life" if len(objects) else "empty", True, "", period, (dx, dy), lifespan=0)
        if moves:
            found = replace(found, class_="III", kind="spaceship", speed=phrases.speed(period, (dx, dy)))
        elif period > 1:
            found = replace(found, class_="II", kind="oscillator")
        name = naming.common_name(code)
        shown = code if code and len(code) < 200 else None
        words = [
            found.kind,
            name,
            f"class {found.class_}",
            found.speed,
            f"period {period}" * (found.class_ != "I"),
            shown,
        ]
        return replace(found, description=", ".join(filter(None, words)), apgcode=code, name=name)

    @lazy
    def sources(self) -> list[Source]:
        """Of proved growth, if it is linear and they can all be told."""
        assert isinstance(self.fate, Growth)
        return (self.fate.degree == 1 and sources_of(self.segmenter, self.fate)) or []

    def _how_it_grows(self, growth: Growth) -> str:
        if len(self.sources) == 1 and (only := self.sources[0]).emits:
            every = phrases.counted(only.site.period, "generation")
            return f"as a {only.kind} which sheds {phrases.listing(only.emits)} every {every}"
        kinds = sorted(Counter(source.kind for source in self.sources).items())
        by = " and ".join(phrases.counted(count, kind) for kind, count in kinds)
        made = sum((Counter(source.emits) for source in self.sources), Counter[str]())
        by += f", making {phrases.kinds(most_common_first(made))}" * bool(made)
        return "quadratically" if growth.degree == 2 else f"linearly, by {by}" if by else "linearly"

    def _growth(self, growth: Growth) -> Classification:
        if len(self.sources) != 1:
            kind = "quadratic growth" if growth.degree == 2 else "linear growth"
            kind = "wickstretcher" if {source.kind for source in self.sources} == {"wickstretcher"} else kind
            return Classification("V", kind, True, f"{kind}, class V, {self.lifespan().reason}")
        [source] = self.sources
        kind, emits, (period, displacement) = source.kind, source.emits, source.site
        speed, names = phrases.speed(period, displacement), naming.names_of(emits)
        found = Classification("V", kind, True, "", period, displacement, speed, emits=emits, names=names)
        if kind == "gun" and self._recurs(period, growth.figure.time):
            found = replace(found, class_="IV")
        title = "turns into a gun" if kind == "gun" and found.class_ == "V" else kind
        words = [title, f"class {found.class_}", speed, f"period {period}", emits and f"emits {phrases.listing(emits)}"]
        return replace(found, description=", ".join(word for word in words if isinstance(word, str)))

    def _recurs(self, period: int, time: int) -> bool:
        """Whether all the first cells are part of the running gun."""
        later = self.context.state_at((time // period + 1) * period)
        return not combine(self.context.start, later, without, self.context.memory).root
