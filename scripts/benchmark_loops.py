"""Time loops of small steps with a population after each, inside the process, beside lifelib and bgolly.

FOLDER holds the large patterns. bgolly's loop is its own, in C++; ours and lifelib's are in Python. Starting, loading
and the first steps are left out for all. Run it on an idle machine.
"""

import argparse
import re
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import hashlife as hl
from timing import GOLLY, Command, measure, population_in, print_heading, print_row, unpacked


class Loop(NamedTuple):
    """This is one row of the table."""

    pattern: str
    """This is a name in the catalog or, if it has a suffix, a file."""
    stride: int
    """Each step is this many generations."""
    steps: int


class LoopTiming(NamedTuple):
    """This is what one run of a loop gave."""

    microseconds_per_step: float
    last_population: int


LOOPS = [
    Loop("glider", 1, 10_000),
    Loop("gosper-glider-gun", 1, 4000),
    Loop("acorn", 1, 4000),
    Loop("ark2.rle.gz", 128, 1000),
    Loop(str(GOLLY / "Patterns/Life/Signal-Circuitry/Turing-Machine-3-state.rle"), 16, 1000),
    Loop("metapixel-galaxy.mc.gz", 256, 500),
    Loop("pi.mc.gz", 32768, 256),
    Loop("gemini.mc.gz", 2, 16),
    Loop("soup-4096.rle.gz", 1, 256),
]
UNTIMED_STEPS = 3
"""Each program takes this many steps before the timing begins: two while it sets up, and the first of its loop."""
PROGRAM = """
import sys, time
path = sys.argv[1]
stride, steps = map(int, sys.argv[2:])
{set_up}
for step in range(steps + 1):
    pattern = {next_pattern}
    population = pattern.population
    if step in (0, steps):
        print(time.perf_counter(), "pop", population)
"""
"""This prints times and populations in the form in which `bgolly -b` does."""
OUR_SET_UP = """
import hashlife as hl
hl.set_thread_limit(1)
pattern = hl.load(path).advance(stride).advance(stride)
"""
LIFELIB_SET_UP = """
import lifelib
pattern = lifelib.load_rules("b3s23").lifetree(memory=2000, n_layers=1).load(path)[2 * stride]
"""
OUR_PROGRAM = PROGRAM.format(set_up=OUR_SET_UP, next_pattern="pattern.advance(stride)")
LIFELIB_PROGRAM = PROGRAM.format(set_up=LIFELIB_SET_UP, next_pattern="pattern[stride]")
BGOLLY_SECONDS = 6
"""An algorithm of bgolly that takes longer for a loop is left out, as it is then far from the fastest."""


def timed(command: Command, steps: int, timeout: float = 600) -> LoopTiming | None:
    """Run a loop, and return None if it fails or takes too long."""
    output = measure(command, timeout).output
    if output is None:
        return None
    times = [float(time) for time in re.findall(r"([0-9.e-]+) pop", output)]
    times = times[-(steps + 1) :]  # bgolly prints a time for every step, including the untimed ones.
    return LoopTiming(1e6 * (times[-1] - times[0]) / steps, population_in(output))


def file_of(loop: Loop, folder: Path, scratch: Path) -> Path:
    """Return a file with the loop's pattern that every program can read."""
    if Path(loop.pattern).suffix:
        return unpacked(folder / loop.pattern, scratch)
    path = scratch / f"{loop.pattern}.rle"
    hl.load(loop.pattern).save(path)
    return path


def bgolly_commands(loop: Loop, path: Path) -> list[Command]:
    """Return a command for each of bgolly's algorithms that can read the file and is done in time."""
    algorithms = ["HashLife", "QuickLife"] if path.suffix == ".rle" else ["HashLife"]
    generations = loop.stride * (UNTIMED_STEPS + loop.steps)
    commands: list[Command] = []
    for algorithm in algorithms:
        command = ["bgolly", "-a", algorithm, "-M", 2000, "-b", "-m", generations, "-i", loop.stride, path]
        if timed(command, loop.steps, BGOLLY_SECONDS):
            commands.append(command)
    return commands


def median_microseconds(loop: Loop, commands: list[Command], repeats: int) -> list[float]:
    """Run the commands in turns, and return the median time of a step for each. All must agree on the population."""
    times_of_each: list[list[float]] = [[] for _ in commands]
    populations = set()
    for _ in range(repeats):
        for command, times in zip(commands, times_of_each, strict=True):
            timing = timed(command, loop.steps)
            if timing is None:
                sys.exit(f"a program fails on {loop.pattern}")
            times.append(timing.microseconds_per_step)
            populations.add(timing.last_population)
    if len(populations) > 1:
        sys.exit(f"the programs disagree on {loop.pattern}")
    return [statistics.median(times) for times in times_of_each]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=1, help="report the median of this many runs")
    options = parser.parse_args()
    against_lifelib = []
    against_fastest = []
    print_heading("Pattern", "Step", "hashlife", "lifelib", "bgolly", "Ratios")
    with tempfile.TemporaryDirectory() as scratch:
        for loop in LOOPS:
            path = file_of(loop, options.folder, Path(scratch))
            commands: list[Command] = [
                [sys.executable, "-c", OUR_PROGRAM, path, loop.stride, loop.steps],
                [sys.executable, "-c", LIFELIB_PROGRAM, path, loop.stride, loop.steps],
                *bgolly_commands(loop, path),
            ]
            ours, lifelib, *bgolly = median_microseconds(loop, commands, options.repeats)
            against_lifelib.append(lifelib / ours)
            against_fastest.append(min([lifelib, *bgolly]) / ours)
            bgolly_cell = f"{min(bgolly):,.0f} µs" if bgolly else "-"
            both_ratios = f"{against_lifelib[-1]:.2f}, {against_fastest[-1]:.2f}"
            print_row(path.stem, f"{loop.stride:,}", f"{ours:,.0f} µs", f"{lifelib:,.0f} µs", bgolly_cell, both_ratios)
    for peer, ratios in (("lifelib", against_lifelib), ("the fastest", against_fastest)):
        print(f"\nagainst {peer}: geometric mean {statistics.geometric_mean(ratios):.2f}, least {min(ratios):.2f}")


if __name__ == "__main__":
    main()
