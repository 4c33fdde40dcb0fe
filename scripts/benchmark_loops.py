"""Time loops of small steps with a population after each, inside the process, beside lifelib and bgolly.

FOLDER holds the large patterns. bgolly's loop is its own, in C++; ours and lifelib's are in Python. Starting, loading
and the first step are left out for all. Run it on an idle machine.
"""

import argparse
import re
import statistics
import sys
import tempfile
from pathlib import Path

import hashlife as hl
from benchmark import GOLLY, population_in, unpacked
from timing import measure, print_row

LOOPS = [
    ("glider", 1, 10_000),
    ("gosper-glider-gun", 1, 4000),
    ("acorn", 1, 4000),
    ("ark2.rle.gz", 128, 1000),
    (str(GOLLY / "Patterns/Life/Signal-Circuitry/Turing-Machine-3-state.rle"), 16, 1000),
    ("metapixel-galaxy.mc.gz", 256, 500),
    ("pi.mc.gz", 32768, 256),
    ("gemini.mc.gz", 2, 16),
    ("soup-4096.rle.gz", 1, 256),
]
"""Each has a pattern, the generations in a step, and the steps."""
LOOP = """
import sys, time
path, stride, steps = sys.argv[1], *map(int, sys.argv[2:])
{}
for step in range(steps + 1):
    pattern = {}
    population = pattern.population
    if step in (0, steps):
        print(time.perf_counter(), "pop", population)
"""
OURS = LOOP.format(
    "import hashlife as hl; hl.set_thread_limit(1); pattern = hl.load(path).advance(stride).advance(stride)",
    "pattern.advance(stride)",
)
LIFELIB = LOOP.format(
    'import lifelib; pattern = lifelib.load_rules("b3s23").lifetree(memory=2000, n_layers=1).load(path)[2 * stride]',
    "pattern[stride]",
)
PATIENCE = 6
"""Seconds, after which a run of bgolly is stopped."""


def timed(command: list[object], steps: int, timeout: float = 600) -> tuple[float, int] | None:
    """The microseconds of a step, and the last population."""
    if (output := measure(command, timeout).output) is None:
        return None
    times = [float(time) for time in re.findall(r"([0-9.e-]+) pop", output)][-steps - 1 :]
    return 1e6 * (times[-1] - times[0]) / steps, population_in(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=1, help="report the median of this many runs")
    options, all_ratios = parser.parse_args(), []
    print_row("Pattern", "Step", "hashlife", "lifelib", "bgolly", "Ratios", is_heading=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name, stride, steps in LOOPS:
            if "." in name:
                path = unpacked(options.folder / name, Path(scratch))
            else:
                hl.load(name).save(path := Path(scratch, f"{name}.rle"))
            commands: list[list[object]] = [
                [sys.executable, "-c", code, path, stride, steps] for code in (OURS, LIFELIB)
            ]
            for algorithm in ("HashLife", "QuickLife")[: 1 + (path.suffix == ".rle")]:
                command = ["bgolly", "-a", algorithm, "-M", 2000, "-b", "-m", stride * (steps + 3), "-i", stride, path]
                commands += [command] * bool(timed(command, steps, PATIENCE))
            rounds = [[timed(command, steps) or (0, -1) for command in commands] for _ in range(options.repeats)]
            if len({population for runs in rounds for _, population in runs}) > 1:
                sys.exit(f"the programs disagree on {name}")
            ours, lifelib, *golly = (statistics.median(time for time, _ in runs) for runs in zip(*rounds, strict=True))
            all_ratios.append(ratios := (lifelib / ours, min([lifelib, *golly]) / ours))
            times = [f"{time:,.0f} µs" if time else "-" for time in (ours, lifelib, min(golly, default=0))]
            print_row(path.stem, f"{stride:,}", *times, ", ".join(f"{ratio:.2f}" for ratio in ratios))
    for peer, found in zip(("lifelib", "the fastest"), zip(*all_ratios, strict=True), strict=True):
        print(f"\nagainst {peer}: geometric mean {statistics.geometric_mean(found):.2f}, least {min(found):.2f}")


if __name__ == "__main__":
    main()
