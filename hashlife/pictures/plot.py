"""Population against generation, as a chart or as CSV."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from hashlife.api.analyses import lifespan
from hashlife.api.loading import Source, load
from hashlife.errors import LimitError, RuleError, about_file
from hashlife.io.save import PathLike
from hashlife.pattern import Pattern
from hashlife.pictures.drawing import checked_path
from hashlife.render.images import state_colour
from hashlife.render.svg import plain_text
from hashlife.runtime.atomic import replacing
from hashlife.runtime.budget import Budget, Progress
from hashlife.runtime.quantities import Count, count_of
from hashlife_rle.digits import to_text

SUFFIXES = (".png", ".svg", ".pdf", ".csv")
DEFAULT_POINTS, MOST_POINTS = 2000, 1_000_000
_LONGEST_LINEAR = 1_000_000
_LONGEST_SEARCH = 1 << 20
_CHART_BITS = 400
_MOST_IN_LEGEND = 32

Series = list[tuple[int, ...]]


def populations(
    pattern: Source,
    generations: Count,
    *,
    log: bool | None = None,
    points: Count = DEFAULT_POINTS,
    states: bool = False,
    progress: Progress | None = None,
) -> Series:
    """Exact (generation, population) pairs, about `points` of them at most.

    They are evenly spaced, or with `log` ever further apart. That is the default beyond a million generations.
    With `states`, each pair goes on with the cells in every state from 1 up.
    """
    pattern, generations, points = load(pattern), count_of(generations, "generations"), count_of(points, "points")
    if not 2 <= points <= MOST_POINTS:
        raise LimitError(f"a plot has from 2 to {MOST_POINTS:,} points")
    series, done, budget = [], 0, Budget(max(generations, 1), progress)
    for time in _times(generations, _is_log(log, generations), points):
        pattern = pattern.advance(time - done, progress=budget.part(start=done).report)
        counts = pattern.states if states else {}
        by_state = (counts.get(state, 0) for state in range(1, pattern.rule.states if states else 0))
        series.append((pattern.generation, pattern.population, *by_state))
        done = time
    return series


def _is_log(log: bool | None, generations: int) -> bool:
    return generations > _LONGEST_LINEAR if log is None else log


def _times(generations: int, log: bool, points: int) -> Iterator[int]:
    """Strides are powers of two, which suit Hashlife."""
    per_doubling = (points // max(generations.bit_length(), 1) // 4 + 1).bit_length()
    time, stride = 0, 1 << (max(generations - 1, 0) // points).bit_length()
    while time < generations:
        yield time
        time += 1 << max(time.bit_length() - per_doubling, 0) if log else stride
    yield generations


def csv_text(series: Series) -> str:
    heading = ["generation", "population", *(f"state {state}" for state in range(1, len(series[0]) - 1))]
    return "".join(",".join(row) + "\n" for row in [heading, *(map(to_text, row) for row in series)])


def plot(
    pattern: Source,
    path: PathLike,
    *,
    generations: Count,
    log: bool | None = None,
    points: Count = DEFAULT_POINTS,
    states: bool | None = None,
    progress: Progress | None = None,
) -> None:
    """Write the `populations` as CSV, or as a PNG, SVG or PDF chart with the lifespan marked.

    By default, `states` are told apart in rules of more than two, other than History and Super forms.
    """
    path = checked_path(path, SUFFIXES)
    kind, pattern, generations = path.suffix.lower()[1:], load(pattern), count_of(generations, "generations")
    if kind != "csv" and (pattern.generation + generations) >> _CHART_BITS:
        raise LimitError(f"a chart must end before generation 2^{_CHART_BITS}; CSV has no such limit")
    states = pattern.rule.plain.states > 2 if states is None else states
    series = populations(pattern, generations, log=log, points=points, states=states, progress=progress)
    with about_file(path), replacing(path) as file:
        if kind == "csv":
            file.write(csv_text(series).encode())
        else:
            settled = None
            with suppress(RuleError):  # It has none in a rule of many states.
                settled = lifespan(pattern, limit=min(generations + 512, _LONGEST_SEARCH)).lifespan
            settled = settled if settled and settled <= generations else None
            _chart(series, _is_log(log, generations), pattern, settled, file, kind)


def _chart(series: Series, log: bool, pattern: Pattern, settled: int | None, file: IO[bytes], kind: str) -> None:
    from matplotlib.figure import Figure

    times, counts, *by_state = (
        [float(min(value, 1 << 1000)) for value in column] for column in zip(*series, strict=True)
    )
    figure = Figure(figsize=(8, 4.2), dpi=130, layout="constrained")
    axes = figure.add_subplot(xlabel="generation", ylabel="population")
    axes.plot(times, counts, color="#128a86", linewidth=1.3, label="all" if by_state else None)
    for state, line in enumerate(by_state, 1):
        if any(line):
            colour = state_colour(pattern.rule, state)  # It is made for a dark ground.
            axes.plot(times, line, color=[part / 320 for part in colour], linewidth=1, label=f"state {state}")
    axes.set_title(plain_text(pattern.name or "")[:100], parse_math=False, loc="left")
    if log:
        axes.set_xscale("symlog", linthresh=1)
        if max(counts) > 1000 * max(counts[0], 1):
            axes.set_yscale("symlog", linthresh=1)
    axes.set_xlim(times[0], max(times[-1], times[0] * 1.000001 + 1))
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    if settled:
        axes.axvline(times[0] + settled, color="#d9534f", linestyle="--", linewidth=1, label=f"lifespan {settled:,}")
    if settled or 0 < sum(map(any, by_state)) <= _MOST_IN_LEGEND:
        axes.legend(loc="best" if by_state else "lower right", ncols=1 + len(by_state) // 9, fontsize="small")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A name may have letters that the font lacks.
        figure.savefig(file, format=kind)
