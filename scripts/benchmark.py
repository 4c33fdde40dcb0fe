"""Time hashlife beside bgolly and lifelib, as whole processes and in turns, and check every population.

WORKLOADS is a JSON list of objects with `file`, `generations` and `population`, or an object with such `workloads`.
A file lies beside it or, with `"folder": "golly-patterns"`, in Golly's collection. Another rule than Life needs
bgolly's `algorithm`, and may have `cells_per_state`, a `rule_file`, and `other_timings`: further ways to run bgolly,
each with an `algorithm` and a `step_log2`. Peers that are not installed are left out. Run it on an idle machine.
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
from typing import Any

from timing import HASHLIFE, Timing, compile_bytecode, in_turns, measure, print_row

LIFELIB = """
import sys, lifelib
path, generations, megabytes, layers = sys.argv[1], *map(int, sys.argv[2:])
print(lifelib.load_rules("b3s23").lifetree(memory=megabytes, n_layers=layers).load(path)[generations].population)
"""
GIVE_UP_FACTOR = 1.1
"""A peer is stopped once it has taken this many times as long as the fastest peer so far."""
GOLLY = Path("/usr/share/golly")


@dataclass(frozen=True)
class Job:
    path: Path
    generations: int
    megabytes: int
    population: int | None
    """If it is not known, the peers must agree with us."""
    rules: Path = GOLLY / "Rules"
    states: dict[str, int] | None = None


Command = Callable[[Job], list[object] | None]


def ours(job: Job, threads: int) -> list[object]:
    options = ["-g", job.generations, "--memory", f"{job.megabytes}M", "--threads", threads, "--json"]
    return [*HASHLIFE, "run", job.path, *options]


def bgolly(algorithm: str, step: int | None = None) -> Command:
    def command(job: Job) -> list[object] | None:
        if algorithm == "QuickLife" and job.path.suffix == ".mc":
            return None
        # Left to itself it takes a count bit by bit, which beats one step unless that is a power of two.
        stride = min(step or job.generations, job.generations)
        counts = ["-m", job.generations, *["-i", stride] * (stride.bit_count() == 1 or algorithm == "QuickLife")]
        return ["bgolly", "-a", algorithm, "-s", f"{job.rules}/", "-M", job.megabytes, *counts, job.path]

    return command


def lifelib(layers: int) -> Command:
    return lambda job: [sys.executable, "-c", LIFELIB, job.path, job.generations, job.megabytes, layers]


def peers_for(workload: dict[str, Any]) -> dict[str, Command]:
    peers: dict[str, Command] = {}
    if "algorithm" in workload:
        ways = [way for way in workload.get("other_timings", ()) if way["algorithm"] == workload["algorithm"]]
        peers["bgolly"] = bgolly(workload["algorithm"])
        return peers | {
            f"bgolly by 2^{way['step_log2']}": bgolly(way["algorithm"], 1 << way["step_log2"]) for way in ways
        }
    if importlib.util.find_spec("lifelib"):
        peers |= {"lifelib": lifelib(1), "StreamLife": lifelib(-1)}
    if shutil.which("bgolly"):
        peers |= {"bgolly": bgolly("HashLife"), "QuickLife": bgolly("QuickLife")}
    return peers


def population_in(output: str) -> int:
    """As Golly counts it."""
    if output.startswith("{"):
        return sum(json.loads(output)["states"].values())
    return int(re.findall(r"[0-9][0-9,]*", output)[-1].replace(",", ""))


def unpacked(path: Path, folder: Path) -> Path:
    if path.suffix != ".gz":
        return path
    (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    return folder / path.stem


def job_of(workload: dict[str, Any], folder: Path, scratch: Path, megabytes: int) -> Job:
    path = unpacked(
        (GOLLY / "Patterns" if workload.get("folder") == "golly-patterns" else folder) / workload["file"], scratch
    )
    count, states = workload["generations"], workload.get("cells_per_state")
    job = Job(path, count, megabytes, workload["population"], states=states)
    if "rule_file" in workload:
        shutil.copy(folder / workload["rule_file"], scratch)
        return replace(job, rules=scratch)
    return job


def warm_up(peers: dict[str, Command], folder: Path) -> None:
    """Fill every compile cache, Python's own included."""
    compile_bytecode()
    (path := folder / "warm.rle").write_text("x = 7, y = 3, rule = B3/S23\nbo$3bo$2o2b3o!\n")
    job = Job(path, 8192, 100, None)
    for command in (ours(job, 1), *(peer(job) for peer in peers.values())):
        measure(command or [])
    measure([*HASHLIFE, "run", "metapixel-galaxy", "-g", "2^16", "--memory", "16M"])  # So that it collects.


def varied(job: Job, variant: str, scratch: Path) -> Job:
    if variant == "decimal":
        generations = int(f"{job.generations:.0e}"[0]) * 10 ** (len(str(job.generations)) - 1)
        return replace(job, generations=generations, population=None, states=None)
    if variant == "quarter":
        idle = measure(ours(replace(job, path=scratch / "warm.rle", generations=1), 1))
        return replace(job, megabytes=(measure(ours(job, 1)).peak_megabytes - idle.peak_megabytes) // 4)
    return job


def check(name: str, timing: Timing, job: Job) -> None:
    output = timing.output or "-0"
    has_wrong_states = job.states and output.startswith("{") and json.loads(output)["states"] != job.states
    if timing.output is None or has_wrong_states or population_in(output) != job.population:
        sys.exit(f"{name} gives a wrong answer, or none, for {job}")


def compare(job: Job, peers: dict[str, Command], options: argparse.Namespace) -> tuple[list[object], list[float]]:
    """Return the cells of a row, and for each thread count the fastest peer's time over ours."""
    first = measure(ours(job, 1))  # It may have to compile the rule, so it does not count.
    job = replace(job, population=job.population or population_in(first.output or "0"))
    fastest, limit = None, options.patience * first.seconds
    for name, peer in peers.items():
        if (command := peer(job)) and (timing := measure(command, GIVE_UP_FACTOR * limit)).output is not None:
            check(name, timing, job)
            fastest, limit = (name, timing.seconds) if timing.seconds < limit else (fastest, limit)
    commands = [ours(job, count) for count in options.threads]
    timings = in_turns([*commands, *([peers[fastest](job) or []] if fastest else [])], options.repeats)
    own = timings[: len(commands)]
    for timing in own:
        check("hashlife", timing, job)
    peer_cell, seconds = (
        (f"{fastest} {timings[-1]}", timings[-1].seconds) if fastest else (f"over {limit:.0f} s", limit)
    )
    return ([*own, peer_cell], [seconds / timing.seconds for timing in own]) if peers else ([*own, "-"], [])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", type=Path)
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
        choices=["plain", "decimal", "quarter"],
        default="plain",
        help="round each count to one decimal digit; or allow a quarter of the memory that hashlife would like",
    )
    options = parser.parse_args()
    workloads = json.loads(options.workloads.read_text())
    columns = [f"{count} thread{'s' * (count > 1)}" for count in options.threads]
    all_ratios = []
    with tempfile.TemporaryDirectory() as folder:
        warm_up({} if options.alone else peers_for({}), scratch := Path(folder))
        print_row("Workload", "Generations", "Cap", *columns, "Fastest peer", "Ratios", is_heading=True)
        for workload in workloads["workloads"] if isinstance(workloads, dict) else workloads:
            if options.names and not any(name in workload["file"] for name in options.names):
                continue
            peers = {} if options.alone else peers_for(workload)
            if options.variant == "quarter":  # QuickLife takes no cap.
                peers.pop("QuickLife", None)
            job = varied(
                job_of(workload, options.workloads.parent, scratch, options.megabytes), options.variant, scratch
            )
            cells, ratios = compare(job, peers, options)
            count = (
                f"2^{job.generations.bit_length() - 1}" if job.generations.bit_count() == 1 else f"{job.generations:,}"
            )
            print_row(job.path.stem, count, f"{job.megabytes}M", *cells, ", ".join(f"{ratio:.1f}" for ratio in ratios))
            all_ratios.append(ratios)
    for column, found in zip(columns, zip(*all_ratios, strict=True), strict=False):
        print(f"\n{column}: geometric mean {statistics.geometric_mean(found):.2f}, least {min(found):.2f}")


if __name__ == "__main__":
    main()
