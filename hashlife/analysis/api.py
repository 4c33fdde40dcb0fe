"""The three questions that users ask. They share one search, and differ in what they report."""

from dataclasses import dataclass, replace
from math import lcm

from hashlife.analysis.context import DEFAULT_LIMIT, DEFAULT_WORK, Context, OutOfWorkError
from hashlife.analysis.objects import periods
from hashlife.analysis.objects.objects import Objects
from hashlife.analysis.objects.segment import Segmenter
from hashlife.analysis.objects.unwrapping import unwrap
from hashlife.analysis.proofs.emitters import Emitter
from hashlife.analysis.proofs.lifespan import find_lifespan
from hashlife.analysis.proofs.trend import Trend
from hashlife.analysis.report import naming, phrases
from hashlife.analysis.report.census import count_objects
from hashlife.analysis.report.results import Census, Classification, Lifespan
from hashlife.analysis.search import Fate, ash_at, follow
from hashlife.engine import engine
from hashlife.errors import LimitError
from hashlife.pattern import Pattern, require_pattern
from hashlife.runtime.budget import Progress
from hashlife.runtime.lazy import lazy
from hashlife.runtime.quantities import count_of
from hashlife_rle.tree import measure


def lifespan(pattern: Pattern, *, limit: int | None = None, progress: Progress | None = None) -> Lifespan:
    """The first generation from which the pattern is just still lifes, oscillators and ships that never meet.

    At most `limit` unsettled generations are examined. By default that is ten million, or fewer if
    they take more than about half a minute's work.
    """
    return _Findings.of(pattern, limit, progress).lifespan()


def census(pattern: Pattern, *, limit: int | None = None, progress: Progress | None = None) -> Census:
    """Count the objects that the pattern ends as."""
    found = lifespan(pattern, limit=limit, progress=progress)
    names = {code: name for code in found.census or () if (name := naming.common_name(code))}
    if found.verdict == "settles" and found.census is None:
        return Census("undecided", False, "its ash leans on the grid's edges, or wraps round it", None, names)
    return Census(found.verdict, found.proved, found.reason, found.census, names)


def classify(pattern: Pattern, *, limit: int | None = None, progress: Progress | None = None) -> Classification:
    """Tell a still life, oscillator, spaceship or gun, or else what the pattern's fate is."""
    return _Findings.of(pattern, limit, progress).classification()


def lifespan_and_class(pattern: Pattern, *, progress: Progress | None = None) -> tuple[Lifespan, Classification]:
    """Both answers, for the work of one."""
    found = _Findings.of(pattern, None, progress)
    return found.lifespan(), found.classification()


def lifespan_within(pattern: Pattern, limit: int | None, work: int) -> Lifespan:
    """Without a `limit`, only that much work is done. It is counted the same whatever was stepped before."""
    with engine.afresh():
        return _Findings.of(pattern, limit, None, work).lifespan()


def lifespan_given_bound(pattern: Pattern, bound: int) -> int | None:
    """Quicker if the pattern has settled by generation `bound`, and just as sure if it has not."""
    with engine.afresh():
        context = Context(pattern._tree, pattern.rule, DEFAULT_LIMIT, None)
        if ash := ash_at(Segmenter(context), bound):
            return find_lifespan(context, ash)
        found = _Findings.of(pattern, DEFAULT_LIMIT, None)
        return found.settled_at if isinstance(found.fate, Objects) else None


@dataclass
class _Findings:
    pattern: Pattern
    segmenter: Segmenter
    fate: Fate = None
    settled_at: int = 0
    obstacle: str = ""

    @staticmethod
    def of(pattern: Pattern, limit: int | None, progress: Progress | None, work: int = DEFAULT_WORK) -> "_Findings":
        require_pattern(pattern)
        limit = None if limit is None else count_of(limit, "a limit")
        context = Context(pattern._tree, pattern.rule, limit, progress, work)
        found = _Findings(pattern, Segmenter(context))
        try:
            fate = follow(found.segmenter)
            found.settled_at = find_lifespan(context, fate) if isinstance(fate, Objects) else 0
            found.fate = fate
        except OutOfWorkError:
            pass
        except LimitError as error:
            if not context.examined:
                raise
            found.obstacle = f", and then {error}"
        context.budget = None  # What is left to do is bounded.
        if progress:
            progress(max(context.limit, 1), max(context.limit, 1))
        return found

    @lazy
    def plane_ash(self) -> tuple[Segmenter, Objects] | None:
        assert isinstance(self.fate, Objects)
        context, grid = self.segmenter.context, self.pattern.rule.grid
        return unwrap(context, grid, context.state_at(self.settled_at)) if grid else (self.segmenter, self.fate)

    def lifespan(self) -> Lifespan:
        if isinstance(self.fate, Objects):
            population = measure.population(self.segmenter.context.state_at(self.settled_at))
            verb = "it settles" if population else "it dies"
            reason = f"{verb} after {phrases.counted(self.settled_at, 'generation')}"
            counts = count_objects(*self.plane_ash) if self.plane_ash else None
            return Lifespan("settles", True, reason, self.settled_at, population, counts)
        examined = phrases.counted(self.segmenter.context.examined, "generation")
        if isinstance(self.fate, Emitter):
            found = self._emitter(self.fate)
            every = phrases.counted(self.fate.period, "generation")
            shed = f"which sheds {phrases.listing(found.emits or {})} every {every}"
            return Lifespan("grows", True, f"it is proved to grow for ever, as a {found.kind} {shed}")
        if isinstance(self.fate, Trend):
            return Lifespan("grows", False, f"{phrases.growth(self.fate)}; observed after {examined}, not proved")
        return Lifespan("undecided", False, f"no fate was found in {examined}{self.obstacle}")

    def classification(self) -> Classification:
        if isinstance(self.fate, Emitter):
            return self._emitter(self.fate)
        if isinstance(self.fate, Objects):
            if not self.settled_at and len(self.fate.by_velocity) <= 1:
                return self._periodic(self.fate)
            if not self.settled_at:
                return Classification("V", "settles", True, "objects moving apart, class V, lifespan 0", lifespan=0)
            kind = "settles" if len(self.fate) else "dies"
            words = f"unstable, class V, {kind} after {phrases.counted(self.settled_at, 'generation')}"
            if len(self.fate) and self.plane_ash:
                words += f" into {phrases.listing(count_objects(*self.plane_ash))}"
            return Classification("V", kind, True, words, lifespan=self.settled_at)
        reason = self.lifespan().reason
        if isinstance(self.fate, Trend):
            kind = "quadratic growth" if self.fate.degree == 2 else "linear growth"
            return Classification("V", kind, False, f"unstable, class V, {reason}")
        return Classification("VI", "unknown", False, f"unstable, class VI, {reason}")

    def _periodic(self, objects: Objects) -> Classification:
        grid, context = self.pattern.rule.grid, self.segmenter.context
        # A torus looks the same from everywhere, so a ship is still a ship there.
        if grid and grid.kind == "T" and self.plane_ash and len(self.plane_ash[1].by_velocity) == 1:
            context, objects = self.plane_ash[0].context, self.plane_ash[1]
        period = lcm(*(shape.period for shape in objects.shapes))
        if len(objects) > 1:  # Objects may take each other's places before each is back in its own.
            start = objects.cells_at(0).from_first()
            period = periods.least_period(period, lambda time: objects.cells_at(time).from_first().same_as(start))
        dx, dy = (int(part * period) for part in next(iter(objects.by_velocity), (0, 0)))
        moves, code = bool(dx or dy), None
        if not context.rule.grid:
            code = naming.code_of(objects.cells_at, period, moves, self.pattern.population, context.rule)
        found = Classification("I", "still life" if self.pattern else "empty", True, "", period, (dx, dy), lifespan=0)
        if moves:
            found = replace(found, class_="III", kind="spaceship", speed=phrases.speed(period, (dx, dy)))
        elif period > 1:
            found = replace(found, class_="II", kind="oscillator")
        name = naming.common_name(code)
        shown = code if code and len(code) < 200 else None
        words = [
            name or found.kind,
            f"class {found.class_}",
            found.speed,
            f"period {period}" * (found.class_ != "I"),
            shown,
        ]
        return replace(found, description=", ".join(filter(None, words)), apgcode=code, name=name)

    def _emitter(self, emitter: Emitter) -> Classification:
        emits = {code: count // emitter.laps for code, count in count_objects(self.segmenter, emitter.products).items()}
        all_fly = all(any(velocity) for velocity in emitter.products.by_velocity)
        kind = "gun" if not any(emitter.displacement) else "rake" if all_fly else "puffer"
        speed = phrases.speed(emitter.period, emitter.displacement)
        found = Classification("V", kind, True, "", emitter.period, emitter.displacement, speed, emits=emits)
        if kind == "gun" and self._recurs(emitter):
            found = replace(found, class_="IV")
        title = "turns into a gun" if kind == "gun" and found.class_ == "V" else kind
        words = [title, f"class {found.class_}", speed, f"period {emitter.period}", f"emits {phrases.listing(emits)}"]
        return replace(found, description=", ".join(filter(None, words)))

    def _recurs(self, gun: Emitter) -> bool:
        """Whether all the first cells are part of the running gun."""
        later = self.segmenter.context.state_at((gun.products.epoch // gun.period + 1) * gun.period)
        return not self.pattern - Pattern(later, self.pattern.rule)
