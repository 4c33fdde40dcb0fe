"""Time hashlife beside bgolly and lifelib, as whole processes, and check every population.

FOLDER holds pattern files and a `workloads.json`: a list of objects with `file`, `generations` and
`population`. Peers that are not installed are left out. Run it on an idle machine.
"""

import argparse
import gzip
import importlib.util
import json
import re
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from timing import HASHLIFE, Timing, compile_bytecode, measure, print_row

OUR_LOOP = """
import sys, hashlife as hl
path, generations, stride, megabytes, threads = sys.argv[1], *map(int, sys.argv[2:])
hl.set_memory_cap(megabytes << 20), hl.set_thread_limit(threads)
pattern = hl.load(path)
for _ in range(generations // stride):
    pattern = pattern.advance(stride)
    print(pattern.population)
"""
LIFELIB = """
import sys, lifelib
path, generations, stride, megabytes, layers = sys.argv[1], *map(int, sys.argv[2:])
pattern = lifelib.load_rules("b3s23").lifetree(memory=megabytes, n_layers=layers).load(path)
for _ in range(generations // stride):
    pattern = pattern[stride]
    print(pattern.population)
"""
GIVE_UP_FACTOR = 1.1
"""A peer is stopped once it has taken this many times as long as the fastest peer so far."""
LOOP_STEPS = 256


@dataclass(frozen=True)
class Job:
    path: Path
    generations: int
    stride: int
    """The population is asked for after each."""
    megabytes: int
    population: int | None
    """If it is not known, the peers must agree with us."""


Command = Callable[[Job], list[object] | None]


def ours(job: Job, threads: int) -> list[object]:
    if job.stride < job.generations:
        return [sys.executable, "-c", OUR_LOOP, job.path, job.generations, job.stride, job.megabytes, threads]
    options = ["-g", job.generations, "--memory", f"{job.megabytes}M", "--threads", threads, "--json"]
    return [*HASHLIFE, "run", job.path, *options]


def bgolly(algorithm: str) -> Command:
    def command(job: Job) -> list[object] | None:
        if algorithm == "QuickLife" and job.path.suffix == ".mc":
            return None
        # Left to itself it takes a count bit by bit, which beats one step unless that is a power of two.
        stride = ["-i", job.stride] if job.stride.bit_count() == 1 or algorithm == "QuickLife" else []
        return ["bgolly", "-a", algorithm, "-M", job.megabytes, "-m", job.generations, *stride, job.path]

    return command


def lifelib(layers: int) -> Command:
    return lambda job: [sys.executable, "-c", LIFELIB, job.path, job.generations, job.stride, job.megabytes, layers]


def installed_peers() -> dict[str, Command]:
    peers: dict[str, Command] = {}
    if importlib.util.find_spec("lifelib"):
        peers |= {"lifelib": lifelib(1), "lifelib StreamLife": lifelib(-1)}
    if shutil.which("bgolly"):
        peers |= {"bgolly": bgolly("HashLife"), "bgolly QuickLife": bgolly("QuickLife")}
    return peers


def population_in(timing: Timing) -> int | None:
    if timing.output is None:
        return None
    if timing.output.startswith("{"):
        return int(json.loads(timing.output)["population"])
    return int(re.findall(r"[0-9][0-9,]*", timing.output)[-1].replace(",", ""))


def unpacked(path: Path, folder: Path) -> Path:
    if path.suffix != ".gz":
        return path
    (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    return folder / path.stem


def warm_up(peers: dict[str, Command], folder: Path) -> None:
    """Fill every compile cache, Python's own included."""
    compile_bytecode()
    (path := folder / "warm.rle").write_text("x = 7, y = 3, rule = B3/S23\nbo$3bo$2o2b3o!\n")
    job = Job(path, 8192, 8192, 100, None)
    for command in (ours(job, 1), *(peer(job) for peer in peers.values())):
        measure(command or [])
    measure([*HASHLIFE, "run", "metapixel-galaxy", "-g", "2^16", "--memory", "16M"])  # So that it collects.


def varied(job: Job, variant: str) -> Job:
    if variant == "decimal":
        generations = int(f"{job.generations:.0e}"[0]) * 10 ** (len(str(job.generations)) - 1)
        return replace(job, generations=generations, stride=generations, population=None)
    if variant == "loop":
        stride = max(job.generations // LOOP_STEPS**2, 1)
        return replace(job, generations=LOOP_STEPS * stride, stride=stride, population=None)
    if variant == "quarter":
        idle = measure(ours(replace(job, path=job.path.with_name("warm.rle"), generations=1, stride=1), 1))
        return replace(job, megabytes=(measure(ours(job, 1)).peak_megabytes - idle.peak_megabytes) // 4)
    return job


def compare(job: Job, peers: dict[str, Command], options: argparse.Namespace) -> tuple[list[object], list[float]]:
    """Return the cells of a row, and for each thread count the fastest peer's time over ours."""
    own = [measure(ours(job, count), repeats=options.repeats) for count in options.threads]
    population = population_in(own[0]) if job.population is None else job.population
    if population is None or any(population_in(timing) != population for timing in own):
        sys.exit(f"hashlife gives a wrong answer, or none, for {job}")
    cells: list[object] = [*own]
    best = options.patience * own[0].seconds
    for name, peer in peers.items():
        command = peer(job)
        timing = measure(command, GIVE_UP_FACTOR * best, options.repeats) if command else None
        if timing and timing.output is not None:
            if population_in(timing) != population:
                sys.exit(f"{name} disagrees on {job}")
            best = min(best, timing.seconds)
        cells.append(timing or "-")
    return cells, [best / timing.seconds for timing in own] if peers else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="run only workloads whose file name contains one of these")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2], help="a column for each of these")
    parser.add_argument("--megabytes", type=int, default=2000, help="the memory that every program is allowed")
    parser.add_argument("--repeats", type=int, default=1, help="report the median of this many runs")
    parser.add_argument(
        "--patience",
        type=float,
        default=20,
        help="stop a peer that takes this many times as long as we do; if all are stopped, the ratio is a lower bound",
    )
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    parser.add_argument(
        "--variant",
        choices=["plain", "decimal", "loop", "quarter"],
        default="plain",
        help=f"round each count to one decimal digit; or take {LOOP_STEPS} steps, each 1/{LOOP_STEPS**2} of it; "
        "or allow a quarter of the memory that hashlife would like",
    )
    options = parser.parse_args()
    peers = {} if options.alone else installed_peers()
    if options.variant == "quarter":  # QuickLife takes no cap.
        peers.pop("bgolly QuickLife", None)
    columns = [f"{count} thread{'s' * (count > 1)}" for count in options.threads]
    all_ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        warm_up(peers, Path(scratch))
        print_row("Workload", "Generations", "Cap", *columns, *peers, "Ratios", is_heading=True)
        for workload in json.loads((options.folder / "workloads.json").read_text()):
            if options.names and not any(name in workload["file"] for name in options.names):
                continue
            path, count = unpacked(options.folder / workload["file"], Path(scratch)), workload["generations"]
            job = varied(Job(path, count, count, options.megabytes, workload["population"]), options.variant)
            cells, ratios = compare(job, peers, options)
            shown = ", ".join(f"{ratio:.1f}" for ratio in ratios)
            print_row(path.stem, f"{job.generations:,}", f"{job.megabytes}M", *cells, shown)
            all_ratios.append(ratios)
    for column, found in zip(columns, zip(*all_ratios, strict=True), strict=False):
        print(f"\n{column}: geometric mean {statistics.geometric_mean(found):.2f}, least {min(found):.2f}")


if __name__ == "__main__":
    main()
